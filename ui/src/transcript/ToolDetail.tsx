import { ChevronRight } from "lucide-react";
import { Fragment, type JSX, useState } from "react";
import type { Field, Tool } from "../backend";
import { visible } from "../controls/format";
import { HunkChoice } from "../decision/alteration";
import { Counts } from "../diff/Counts";
import { DiffView } from "../diff/DiffView";
import { CommandInput, CommandOutput } from "../terminal/CommandOutput";
import { useView } from "../thread/context";
import { Blocks } from "./Blocks";
import { useDetail } from "./useDetail";

export function ToolDetail({ id, tool, asking }: { id: number; tool: Tool; asking: boolean }): JSX.Element {
  const [whole, setWhole] = useState(false);
  const [raw, setRaw] = useState(false);
  const detail = useDetail(id, tool.revision, whole || asking);
  const { diffs = [], input = [], output = [], screen, truncated } = detail ?? {};
  const alterable = useView((view) => view.state.decisions.find((each) => each.entryId === id && each.alterable)?.id);
  const isRunning = useView((view) => view.state.terminals.includes(id));
  // A diff or a command says what the call does; the input, and an edit's output, then only repeat it.
  const isTold = diffs.length > 0 || tool.command !== null;
  const hasFailed = tool.status === "failed" && tool.verdict?.outcome !== "rejected";
  const showsOutput = raw || (!screen && (diffs.length === 0 || hasFailed));
  const hasMore = isTold && (input.length > 0 || (!!(diffs.length || screen) && output.length > 0));
  return (
    <div className="tool-detail">
      {tool.command !== null && (
        <pre className="command" data-testid="command">
          {visible(tool.command)}
        </pre>
      )}
      {screen && <CommandOutput screen={screen} />}
      {isRunning && <CommandInput entryId={id} />}
      {diffs.map((diff, index) => (
        <div key={index}>
          {diffs.length > 1 && (
            <div className="step">
              <span className="clipped mono">{visible(diff.path)}</span> <Counts files={[diff]} />
            </div>
          )}
          {alterable ? <HunkChoice decisionId={alterable} diff={diff} /> : <DiffView diff={diff} />}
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

function Fields({ fields }: { fields: Field[] }): JSX.Element {
  return (
    <dl className="fields output mono">
      {fields.map(({ name, value }) => (
        <Fragment key={name}>
          <dt>{visible(name)}</dt>
          <dd>{visible(value)}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
