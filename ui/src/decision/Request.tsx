// All that a question asks about: the command and its folder, the files and their diffs, the plan, or the tool's input.

import { Folder } from "lucide-react";
import type { JSX } from "react";
import type { Decision, EntryDetail, Tool } from "../backend";
import { visible } from "../controls/format";
import { DiffView } from "../diff/DiffView";
import { Markdown } from "../markdown/Markdown";
import { useView } from "../thread/context";
import { Blocks } from "../toolcall/Blocks";
import { Fields } from "../toolcall/Fields";
import { splitPlan } from "../toolcall/plan";
import { Command, DiffTitle } from "../toolcall/ToolDetail";
import { NO_DETAIL } from "../toolcall/useDetail";
import { HunkChoice } from "./alteration";

/** ACP leaves a tool's input to the agent. These are the names that agents give its parts. */
const COMMAND_FIELDS = ["command", "cmd", "args"];
const PURPOSE_FIELDS = ["description", "justification"];
const FOLDER_FIELDS = ["cwd", "workdir", "directory", "dir_path"];

type Props = { decision: Decision; tool: Tool; detail: EntryDetail | null };

export function Request({ decision, tool, detail }: Props): JSX.Element {
  const { plan, rest } = splitPlan(tool, detail ?? NO_DETAIL);
  const { diffs, input, output } = rest;
  const { command } = tool;
  const otherPaths = tool.locations.map(({ path }) => path).filter((path) => !diffs.some((diff) => diff.path === path));
  // The input and content of an edit only repeat its diff.
  const showsInput = command === null && diffs.length === 0;
  return (
    <>
      {plan !== undefined && <Markdown text={plan} />}
      {command !== null && <CommandRequest decision={decision} command={command} detail={rest} />}
      {command === null &&
        [...new Set(otherPaths)].map((path) => (
          <p key={path} className="output mono">
            {visible(path)}
          </p>
        ))}
      {diffs.map((diff, index) => (
        <div key={index}>
          <DiffTitle diff={diff} />
          {decision.alterable ? <HunkChoice decisionId={decision.id} diff={diff} /> : <DiffView diff={diff} />}
        </div>
      ))}
      {showsInput && input.length > 0 && <Fields fields={input} />}
      {showsInput && output.length > 0 && <Blocks blocks={output} />}
      {showsInput && plan === undefined && input.length + output.length + otherPaths.length === 0 && (
        <p className="reason">{visible(tool.label)}. The agent sent no more about this call.</p>
      )}
    </>
  );
}

type CommandProps = { decision: Decision; command: string; detail: EntryDetail };

function CommandRequest({ decision, command, detail: { input, output } }: CommandProps): JSX.Element {
  const cwd = useView((view) => view.state.summary.cwd);
  const purpose = input.find(({ name }) => PURPOSE_FIELDS.includes(name));
  const named = input.find(({ name }) => FOLDER_FIELDS.includes(name));
  const others = input.filter((each) => each !== purpose && each !== named && !COMMAND_FIELDS.includes(each.name));
  const remarks = output.filter((block) => block.type !== "text" || block.text !== purpose?.value);
  // A warning or a remark may name another folder, and the thread's would then contradict it.
  const folder = named?.value ?? (decision.warning || remarks.length > 0 ? undefined : cwd);
  return (
    <>
      <Command line={command} />
      {(folder !== undefined || purpose) && (
        <div className="reason circumstances">
          {purpose && <p data-testid="purpose">The agent says: {visible(purpose.value)}</p>}
          {folder !== undefined && (
            <p
              className="row"
              data-testid="folder"
              title={named ? undefined : "The thread's folder. No other is named."}
            >
              <Folder role="img" aria-label="Folder" /> {visible(folder)}
            </p>
          )}
        </div>
      )}
      {others.length > 0 && <Fields fields={others} />}
      {remarks.length > 0 && <Blocks blocks={remarks} />}
    </>
  );
}
