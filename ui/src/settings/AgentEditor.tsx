import { type JSX, useId, useState } from "react";
import { type AgentEntry, type AgentForm, call } from "../backend";
import { useAgents } from "../workspace/agents";
import { TestOutcome, useTest } from "./AgentTest";
import { EditorButtons, useSubmit } from "./editor";
import { Check, SelectField, TextField } from "./fields";
import { PageFrame } from "./parts";
import { RemoteFields, RemoteFolder } from "./RemoteFields";
import { reload, useSettings } from "./store";
import { idFrom, joinWords, splitWords } from "./text";
import { leave, useUnsaved } from "./unsaved";
import { filled } from "./ValueInput";
import { Variables, withoutBlanks } from "./Variables";

const REACHES = { command: "As a command on this machine", url: "At an address" };
const POLICIES = { approve: "Wait for my approval", direct: "Go through; I review them afterwards" };
const NOT_REMOTE = { url: "", token: null, publishServers: [], publishProject: false, publishAsks: false };
const NOT_LOCAL = { command: "", args: [], env: [], sandbox: false };
const BLANK: AgentForm = {
  ...NOT_REMOTE,
  ...NOT_LOCAL,
  id: "",
  title: "",
  disabled: false,
  authMethodId: "",
  writePolicy: "approve",
  cwd: "",
  localAccess: false,
};

type Props = { entry?: AgentEntry; onDone: () => void };

export function AgentEditor({ entry: opened, onDone }: Props): JSX.Element {
  const [entry, setEntry] = useState(opened);
  const saved = entry?.form ?? BLANK;
  const [form, setForm] = useState(saved);
  const [args, setArgs] = useState(joinWords(saved.args));
  const [isRemote, setRemote] = useState(Boolean(saved.url));
  const takenIds = useTakenIds();
  const test = useTest();
  const formId = useId();
  const argsChanged = args !== joinWords(saved.args);
  const isDirty = argsChanged || isRemote !== Boolean(saved.url) || JSON.stringify(form) !== JSON.stringify(saved);
  useUnsaved(isDirty);

  const change = (fields: Partial<AgentForm>): void => setForm({ ...form, ...fields });
  const [usualCommand, ...usualArgs] = entry?.usualCommand ?? [];

  async function save(): Promise<void> {
    const words = argsChanged ? splitWords(args) : saved.args;
    if (!words) throw new Error("A quote in the arguments is not closed.");
    const env = withoutBlanks(form.env);
    const agent = { ...form, args: words, env, token: filled(form.token), ...(isRemote ? NOT_LOCAL : NOT_REMOTE) };
    await call("settings_save_agent", { agent, was: entry?.form });
    await reload();
  }

  async function saveAndTest(): Promise<void> {
    const id = form.id.trim();
    if (isDirty) {
      await save();
      const stored = (await call("settings_read", {})).agents.find((each) => each.form.id === id);
      setEntry(stored);
      setForm(stored?.form ?? form);
      setArgs(stored ? joinWords(stored.form.args) : args);
    }
    void test.run(id);
  }

  const { submit, ...status } = useSubmit({
    save: () => (isDirty ? save() : Promise.resolve()).then(onDone),
    test: saveAndTest,
  });
  const footer = <EditorButtons {...status} formId={formId} hasChanges={isDirty || !entry} canTest={!test.isRunning} />;
  return (
    <PageFrame title={entry?.listing.title ?? "New agent"} onBack={() => leave(onDone)} footer={footer}>
      <form id={formId} className="stack" data-testid="agent-form" onSubmit={submit}>
        <TextField
          label="Title"
          name="title"
          autoFocus
          placeholder={entry?.listing.title}
          value={form.title}
          onChange={(title) =>
            change(
              !entry && form.id === idFrom(form.title, takenIds) ? { title, id: idFrom(title, takenIds) } : { title },
            )
          }
        />
        <TextField
          label="Id"
          name="id"
          className="mono"
          required
          readOnly={Boolean(usualCommand) && !saved.command && !saved.url}
          hint={
            entry &&
            form.id !== saved.id &&
            `Threads that use acp:${saved.id} are stopped, and need their agent chosen again.`
          }
          value={form.id}
          onChange={(id) => change({ id })}
        />
        <SelectField
          label="Runs"
          name="reach"
          choices={REACHES}
          value={isRemote ? "url" : "command"}
          onChange={(reach) => setRemote(reach === "url")}
        />
        {isRemote ? (
          <RemoteFields form={form} change={change} />
        ) : (
          <>
            <TextField
              label="Command"
              name="command"
              className="mono"
              required={!usualCommand}
              placeholder={usualCommand ?? "The program alone, by name or path"}
              value={form.command}
              onChange={(command) => change({ command })}
            />
            <TextField
              label="Arguments"
              name="args"
              className="mono"
              placeholder={form.command ? undefined : joinWords(usualArgs)}
              hint="Put quotes around one that holds spaces. No shell is involved."
              value={args}
              onChange={setArgs}
            />
            <Variables variables={form.env} onChange={(env) => change({ env })} />
            <RemoteFolder form={form} change={change} />
            <Check
              label="Always run it in the sandbox"
              note="It then edits and runs commands unasked, writes only to its thread's folders, and cannot read your keys. The network stays open. Linux only."
              checked={form.sandbox}
              onChange={(sandbox) => change({ sandbox })}
            />
          </>
        )}
        <SelectField
          label="Edits"
          name="writePolicy"
          choices={POLICIES}
          value={form.writePolicy}
          onChange={(writePolicy) => change({ writePolicy })}
        />
        <TextField
          label="Sign-in method"
          name="authMethodId"
          list={`${formId}-methods`}
          placeholder="Ask me when it is needed"
          hint="The id of one of the agent’s methods. A test lists them."
          value={form.authMethodId}
          onChange={(authMethodId) => change({ authMethodId })}
        />
        <datalist id={`${formId}-methods`}>
          {test.outcome &&
            "report" in test.outcome &&
            test.outcome.report.authMethods.map(({ id, name }) => <option key={id} value={id} label={name} />)}
        </datalist>
      </form>
      {test.outcome && <TestOutcome outcome={test.outcome} />}
    </PageFrame>
  );
}

/** Settings lists the disabled agents, and only the dropdown the demo. */
function useTakenIds(): string[] {
  const entries = useSettings((settings) => settings.view?.agents) ?? [];
  const offered = useAgents((agents) => agents.list?.agents) ?? [];
  return [...entries.map((entry) => entry.listing), ...offered].map((agent) => agent.id);
}
