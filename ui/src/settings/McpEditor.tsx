import { type JSX, useEffect, useId, useState } from "react";
import { call, type McpForm } from "../backend";
import { EditorButtons, useSubmit } from "./editor";
import { SelectField, TextField } from "./fields";
import { ServerOutcome, useServerTest } from "./McpTest";
import { PageFrame } from "./parts";
import { reload } from "./store";
import { joinWords, splitWords } from "./text";
import { leave, useUnsaved } from "./unsaved";
import { Variables, withoutBlanks } from "./Variables";

const TRANSPORTS = {
  stdio: "As a command",
  http: "At an address, over HTTP",
  sse: "At an address, over the older SSE",
};
const NOT_LOCAL = { command: "", args: [], env: [] };
const NOT_REMOTE = { url: "", headers: [] };
const BLANK: McpForm = { ...NOT_LOCAL, ...NOT_REMOTE, name: "", transport: "stdio", disabled: false };

/** `onDone` is given the server's name, if it is in the file. */
type Props = { opened?: McpForm; onDone: (name?: string) => void };

export function McpEditor({ opened, onDone }: Props): JSX.Element {
  const [stored, setStored] = useState(opened);
  const saved = stored ?? BLANK;
  const [form, setForm] = useState(saved);
  const [args, setArgs] = useState(joinWords(saved.args));
  const [wantsTest, setWantsTest] = useState(false);
  const formId = useId();
  const argsChanged = args !== joinWords(saved.args);
  const isDirty = argsChanged || JSON.stringify(form) !== JSON.stringify(saved);
  const test = useServerTest(JSON.stringify([form, args]));
  useUnsaved(isDirty);
  // The test is of the form as it was read back, so it starts once that is on screen.
  useEffect(() => {
    if (!wantsTest) return;
    setWantsTest(false);
    void test.run(saved.name);
  });

  const change = (fields: Partial<McpForm>): void => setForm({ ...form, ...fields });

  async function save(): Promise<void> {
    if (!isDirty && stored) return;
    const words = argsChanged ? splitWords(args) : saved.args;
    if (!words) throw new Error("A quote in the arguments is not closed.");
    // A whole command line is what READMEs give. A path with spaces has no such first word.
    const [command = form.command, ...more] = /^[\w.-]+ /.test(form.command) ? (splitWords(form.command) ?? []) : [];
    const local = { command, args: [...more, ...words], env: withoutBlanks(form.env), ...NOT_REMOTE };
    const remote = { headers: withoutBlanks(form.headers), ...NOT_LOCAL };
    await call("mcp_save", { server: { ...form, ...(form.transport === "stdio" ? local : remote) }, was: stored });
    const read = await call("mcp_form", { name: form.name.trim() });
    setStored(read);
    setForm(read);
    setArgs(joinWords(read.args));
    await reload();
  }

  const { submit, ...status } = useSubmit({
    save: () => save().then(() => onDone(form.name.trim())),
    test: () => save().then(() => setWantsTest(true)),
  });
  const footer = (
    <EditorButtons
      {...status}
      formId={formId}
      hasChanges={isDirty || !stored}
      canTest={!test.isRunning && form.transport !== "sse"}
    />
  );
  return (
    <PageFrame
      title={stored?.name ?? "New MCP server"}
      onBack={() => leave(() => onDone(stored?.name))}
      footer={footer}
    >
      <form id={formId} className="stack" data-testid="server-form" onSubmit={submit}>
        <TextField
          label="Name"
          name="name"
          className="mono"
          autoFocus
          required
          value={form.name}
          onChange={(name) => change({ name })}
        />
        <SelectField
          label="Runs"
          name="transport"
          choices={TRANSPORTS}
          value={form.transport}
          onChange={(transport) => change({ transport })}
        />
        {form.transport === "stdio" ? (
          <>
            <TextField
              label="Command"
              name="command"
              className="mono"
              required
              placeholder="The program, by name or path"
              value={form.command}
              onChange={(command) => change({ command })}
            />
            <TextField
              label="Arguments"
              name="args"
              className="mono"
              hint={`Put quotes around one that holds spaces. \${workspaceFolder} is the project, and ~ your home.`}
              value={args}
              onChange={setArgs}
            />
            <Variables variables={form.env} onChange={(env) => change({ env })} />
          </>
        ) : (
          <>
            <TextField
              label="Address"
              name="url"
              className="mono"
              required
              placeholder="https://host/mcp"
              hint={form.transport === "sse" && "Tiller passes such a server on to agents, but cannot test it."}
              value={form.url}
              onChange={(url) => change({ url })}
            />
            <Variables kind="header" variables={form.headers} onChange={(headers) => change({ headers })} />
          </>
        )}
      </form>
      {test.outcome && <ServerOutcome outcome={test.outcome} />}
    </PageFrame>
  );
}
