import { CircleCheck } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { call, messageOf } from "../backend";
import { visible } from "../controls/format";
import { FailureBanner } from "./parts";
import { currentProject } from "./store";
import { AwaitedAnswer, TestBox } from "./TestBox";

const TOOLS_SHOWN = 24;

type Outcome = { running: string } | { tools: string[] } | { error: string };

type Test = { outcome: Outcome | null; isRunning: boolean; run: (name: string) => Promise<void> };

/** A result holds for one `version` of the server. A test that is still running ends with the component. */
export function useServerTest(version: string, ofProject = false): Test {
  const [state, setState] = useState<{ version: string; outcome: Outcome } | null>(null);
  const outcome = state?.version === version ? state.outcome : null;
  const running = outcome && "running" in outcome ? outcome.running : null;
  useEffect(() => () => void (running && call("mcp_stop_test", { name: running })), [running]);
  async function run(name: string): Promise<void> {
    setState({ version, outcome: { running: name } });
    const outcome = await call("mcp_test", { name, project: currentProject(), ofProject }).then(
      (tools) => ({ tools }),
      (error) => ({ error: messageOf(error) }),
    );
    setState({ version, outcome });
  }
  return { outcome, isRunning: running !== null, run };
}

export function ServerOutcome({ outcome }: { outcome: Outcome }): JSX.Element {
  return (
    <TestBox outcome={outcome}>
      {"running" in outcome && <AwaitedAnswer stop={() => call("mcp_stop_test", { name: outcome.running })} />}
      {"error" in outcome && <FailureBanner message={outcome.error} />}
      {"tools" in outcome && <Tools names={outcome.tools} />}
    </TestBox>
  );
}

function Tools({ names }: { names: string[] }): JSX.Element {
  const count = names.length === 1 ? "1 tool" : `${names.length || "no"} tools`;
  return (
    <>
      <p className="row">
        <CircleCheck className="good" /> It answered, and has {count}.
      </p>
      {names.length > 0 && (
        <p className="tags">
          {[...new Set(names)].slice(0, TOOLS_SHOWN).map((name) => (
            <code key={name} className="tag clipped">
              {visible(name)}
            </code>
          ))}
          {names.length > TOOLS_SHOWN && <span className="small muted">and {names.length - TOOLS_SHOWN} more</span>}
        </p>
      )}
    </>
  );
}
