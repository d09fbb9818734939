// Asking for a `${input:…}`. What is typed lives in this component alone: `useUnsent` would put it in the database.

import "./mcp-answer.css";
import { type JSX, type SubmitEvent, useId, useState } from "react";
import { call, type McpInput } from "../backend";
import { Banner } from "../controls/Banner";
import { visible } from "../controls/format";
import { useAttempt } from "../controls/useAttempt";
import { Input } from "./fields";

type Props = {
  input: McpInput;
  /** Absent for the user's own file. */
  project?: string;
  hasKeychain: boolean;
  autoFocus?: boolean;
  /** A second way out, beside Save. */
  dismiss?: { label: string; run: () => void };
  onSaved: () => Promise<void>;
};

export function McpAnswer({ input, project, hasKeychain, autoFocus, dismiss, onSaved }: Props): JSX.Element {
  const [answer, setAnswer] = useState("");
  const [choice, setChoice] = useState("");
  const { busy, error, attempt } = useAttempt();
  const fieldId = useId();
  const value =
    input.options.length > 0 ? input.options[Number.parseInt(choice, 10)]?.value : answer.trim() || undefined;

  function save(event: SubmitEvent): void {
    event.preventDefault();
    if (busy || value === undefined) return;
    void attempt(() => call("mcp_answer", { id: input.id, answer: value, project }).then(onSaved));
  }

  const dismissal = dismiss && (
    <button type="button" className="button" onClick={dismiss.run}>
      {dismiss.label}
    </button>
  );
  if (!hasKeychain) {
    return (
      <div className="mcp-answer" data-testid="mcp-answer">
        <p>{questionOf(input)}</p>
        <div className="row">
          <p className="small muted spacer">
            No keychain is running on this machine, so Tiller cannot keep an answer. Set the variable{" "}
            <code>{input.variable}</code> and start Tiller again.
          </p>
          {dismissal}
        </div>
      </div>
    );
  }
  return (
    <form className="mcp-answer" data-testid="mcp-answer" onSubmit={save}>
      <label htmlFor={fieldId}>{questionOf(input)}</label>
      <div className="row wrap">
        {input.options.length > 0 ? (
          <select
            id={fieldId}
            className="input"
            // biome-ignore lint/a11y/noAutofocus: it takes the place of the button that opened it
            autoFocus={autoFocus}
            value={choice}
            onChange={(event) => setChoice(event.target.value)}
          >
            <option value="" disabled>
              Choose…
            </option>
            {input.options.map(({ label, value }, index) => (
              <option key={index} value={index}>
                {visible(label === value ? value : `${label} (${value})`)}
              </option>
            ))}
          </select>
        ) : (
          <Input
            id={fieldId}
            className="mono"
            type={input.password ? "password" : "text"}
            autoFocus={autoFocus}
            value={answer}
            onChange={setAnswer}
          />
        )}
        {dismissal}
        <button type="submit" className="button primary" disabled={busy || value === undefined}>
          Save
        </button>
      </div>
      <p className="small muted">
        It is kept in your keychain. The variable <code>{input.variable}</code> works too.
      </p>
      {error && <Banner level="error" text={error} />}
    </form>
  );
}

export function questionOf({ id, description }: McpInput): string {
  return visible(description ?? id);
}
