import { CircleCheck } from "lucide-react";
import { type JSX, type SubmitEvent, useState } from "react";
import { call, type FormValue, type ProviderForm } from "../backend";
import { Banner } from "../controls/Banner";
import { plural } from "../controls/format";
import { useAttempt } from "../controls/useAttempt";
import { isRemoteAgent } from "../workspace/agents";
import { Field, TextField } from "./fields";
import { FailureBanner, PageFrame, Problems } from "./parts";
import { reload, useSettings } from "./store";
import { exposedHost } from "./text";
import { useUnsaved } from "./unsaved";
import { filled, useBlankSecret, ValueInput } from "./ValueInput";

export function ModelsPage(): JSX.Element {
  const providers = useSettings((settings) => settings.view?.providers);
  const keychainProblem = useSettings((settings) => settings.keychainProblem);
  const forms = (areRemote: boolean): JSX.Element[] | undefined =>
    providers
      ?.filter(({ provider }) => isRemoteAgent(provider) === areRemote)
      .map((provider) => <Provider key={provider.provider} saved={provider} />);
  return (
    <PageFrame title="Models">
      <p className="muted">Tiller’s built-in agent runs these. No external agent gets the keys stored here.</p>
      <Problems />
      {keychainProblem && <Banner level="info" text={keychainProblem} />}
      {forms(false)}
      <p className="muted">These work remotely, on a clone of the project’s repository, and do not ask.</p>
      {forms(true)}
    </PageFrame>
  );
}

function Provider({ saved }: { saved: ProviderForm }): JSX.Element {
  const [edits, setEdits] = useState<{ baseUrl?: string; apiKey?: FormValue }>({});
  const [found, setFound] = useState<number | null>(null);
  const { busy, error, attempt } = useAttempt();
  const blank = useBlankSecret();
  const { provider, baseUrl, apiKey } = { ...saved, ...edits };
  const isDirty = baseUrl !== saved.baseUrl || JSON.stringify(filled(apiKey)) !== JSON.stringify(saved.apiKey);
  const hasKey = filled(apiKey) !== null || saved.keyVariableIsSet;
  const exposed = hasKey && exposedHost(baseUrl);
  const canCheck = hasKey || !saved.needsKey;
  useUnsaved(isDirty);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    setFound(null);
    void attempt(async () => {
      if (isDirty) await call("settings_save_provider", { provider, baseUrl, apiKey: filled(apiKey) }).then(reload);
      setEdits({});
      if (canCheck) setFound((await call("models_refresh", { provider })).models.length);
    });
  }

  return (
    <form className="settings-card stack" data-testid="provider" data-provider={provider} onSubmit={submit}>
      <div className="row">
        <strong>{saved.title}</strong>
        {provider === "lmstudio" && <span className="faint">or any OpenAI-compatible server</span>}
        <span className="spacer" />
        <span className="row muted small" aria-live="polite">
          {found !== null && !isDirty && (
            <>
              <CircleCheck className="good" /> {plural(found, "model")} found
            </>
          )}
        </span>
        <button
          type="submit"
          className={isDirty ? "button primary" : "button"}
          disabled={busy || !(isDirty || canCheck)}
        >
          {isDirty ? "Save" : "Check"}
        </button>
      </div>
      <Field label={saved.needsKey ? "API key" : "API key, if any"} hint={!filled(apiKey) && whenEmpty(saved)}>
        {(id) => (
          <ValueInput
            id={id}
            label={`the ${saved.title} API key`}
            value={apiKey ?? blank}
            onChange={(apiKey) => setEdits({ ...edits, apiKey })}
          />
        )}
      </Field>
      <TextField
        label="Address"
        name="baseUrl"
        className="mono"
        placeholder={saved.usualUrl}
        value={baseUrl}
        onChange={(baseUrl) => setEdits({ ...edits, baseUrl })}
      />
      {exposed && <Banner level="warning" text={`The key would travel unencrypted to ${exposed}. Use https://.`} />}
      {error && <FailureBanner message={error} />}
    </form>
  );
}

function whenEmpty({ apiKey, keyVariable, keyVariableIsSet }: ProviderForm): string | null {
  if (apiKey) return "Left empty, saving removes the key.";
  return keyVariableIsSet ? `Left empty, it comes from ${keyVariable}, which is set.` : null;
}
