// All that a question asks about: the command and its folder, the files and their diffs, the plan, or the tool's input.

import type { JSX } from "react";
import type { Decision, EntryDetail, Tool } from "../backend";
import { visible } from "../controls/format";
import { DiffView } from "../diff/DiffView";
import { Markdown } from "../markdown/Markdown";
import { useView } from "../thread/context";
import { Blocks } from "../toolcall/Blocks";
import { Fields } from "../toolcall/Fields";
import { splitPlan } from "../toolcall/plan";
import { purposeIn } from "../toolcall/purpose";
import { Command, CommandFolder, DiffTitle } from "../toolcall/ToolDetail";
import { NO_DETAIL } from "../toolcall/useDetail";
import { HunkChoice } from "./alteration";

/** ACP leaves a tool's input to the agent. These are the names that agents give its parts. */
const COMMAND_FIELDS = ["command", "cmd", "args", "env"];
const FOLDER_FIELDS = ["cwd", "workdir", "directory", "dir_path", "working_directory"];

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
      {command !== null && <CommandRequest decision={decision} command={command} named={tool.folder} detail={rest} />}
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

type CommandProps = { decision: Decision; command: string; named: string | undefined; detail: EntryDetail };

function CommandRequest({ decision, command, named, detail: { input, output } }: CommandProps): JSX.Element {
  const cwd = useView((view) => view.state.summary.cwd);
  const purpose = purposeIn(input);
  const others = input.filter((each) => each !== purpose && ![...COMMAND_FIELDS, ...FOLDER_FIELDS].includes(each.name));
  const remarks = output.filter((block) => block.type !== "text" || block.text !== purpose?.value);
  // A remark may name another folder, and the thread's would then contradict it.
  const folder = named ?? (remarks.length > 0 ? undefined : cwd);
  const isInWarning = named !== undefined && decision.warning?.endsWith(`${named}.`);
  return (
    <>
      <Command line={command} />
      {(purpose || (folder !== undefined && !isInWarning)) && (
        <div className="reason circumstances">
          {purpose && <p data-testid="purpose">The agent says: {visible(purpose.value)}</p>}
          {folder !== undefined && !isInWarning && <CommandFolder path={folder} />}
        </div>
      )}
      {others.length > 0 && <Fields fields={others} />}
      {remarks.length > 0 && <Blocks blocks={remarks} />}
    </>
  );
}
