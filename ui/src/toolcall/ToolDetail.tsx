import "./toolcall.css";
import { ChevronRight, Folder } from "lucide-react";
import { type JSX, useState } from "react";
import type { FileDiff, Tool } from "../backend";
import { visible } from "../controls/format";
import { Path } from "../controls/Path";
import { usePassingState } from "../controls/passing";
import { Counts } from "../diff/Counts";
import { DiffView } from "../diff/DiffView";
import { Markdown } from "../markdown/Markdown";
import { useSought } from "../search/sought";
import { CommandInput } from "../terminal/CommandInput";
import { CommandOutput } from "../terminal/CommandOutput";
import { useView } from "../thread/context";
import { Blocks } from "./Blocks";
import { Fields } from "./Fields";
import { splitPlan } from "./plan";
import { NO_DETAIL, useDetail } from "./useDetail";

export function ToolDetail({ id, tool }: { id: number; tool: Tool }): JSX.Element {
  const [whole, setWhole] = useState(false);
  const [raw, setRaw] = useState(false);
  usePassingState(whole || raw);
  const { plan, rest } = splitPlan(tool, useDetail(id, tool.revision, whole) ?? NO_DETAIL);
  const { diffs, input, output, screen, truncated } = rest;
  const isRunning = useView((view) => view.state.terminals.includes(id));
  const isSought = useSought(({ sought }) => sought?.entryId === id);
  // A diff, a command or a plan says what the call does; the input, and an edit's output, then only repeat it.
  const isTold = diffs.length > 0 || tool.command !== null || plan !== undefined;
  const hasFailed = tool.status === "failed" && tool.verdict?.outcome !== "rejected";
  const showsOutput = raw || (!screen && (diffs.length === 0 || hasFailed));
  const hasMore = isTold && (input.length > 0 || (!!(diffs.length || screen) && output.length > 0));
  return (
    <div className="tool-detail">
      {plan !== undefined && <Markdown text={plan} />}
      {tool.command !== null && <Command line={tool.command} />}
      {tool.folder !== undefined && (
        <div className="reason">
          <CommandFolder path={tool.folder} />
        </div>
      )}
      {screen && <CommandOutput screen={screen} />}
      {isRunning && <CommandInput entryId={id} />}
      {diffs.map((diff, index) => (
        <div key={index}>
          {diffs.length > 1 && <DiffTitle diff={diff} />}
          <DiffView diff={diff} isSearched={isSought} />
        </div>
      ))}
      {hasMore && (
        <button type="button" className="disclosure" aria-expanded={raw} onClick={() => setRaw(!raw)}>
          <ChevronRight className="chevron" /> {diffs.length > 0 || screen ? "Input and output" : "Input"}
        </button>
      )}
      {input.length > 0 && (raw || !isTold) && <Fields fields={input} />}
      {output.length > 0 && showsOutput && <Blocks blocks={output} />}
      {truncated && (
        <button type="button" className="disclosure" onClick={() => setWhole(true)}>
          Long text was cut. Show all of it
        </button>
      )}
      {tool.revision === 0 && tool.command === null && (
        <p className="reason">The agent sent no more about this call.</p>
      )}
    </div>
  );
}

export function Command({ line }: { line: string }): JSX.Element {
  return (
    <pre className="command" data-testid="command">
      {visible(line)}
    </pre>
  );
}

export function CommandFolder({ path }: { path: string }): JSX.Element {
  return (
    <p className="row command-folder" data-testid="folder">
      <Folder role="img" aria-label="Folder" /> {visible(path)}
    </p>
  );
}

export function DiffTitle({ diff }: { diff: FileDiff }): JSX.Element {
  return (
    <div className="step diff-title mono">
      <Path path={diff.path} /> <Counts files={[diff]} />
    </div>
  );
}
