import { CircleCheck } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { type AgentReport, call, messageOf } from "../backend";
import { Banner } from "../controls/Banner";
import { elapsed } from "../controls/format";
import { useNow } from "../controls/useNow";
import { FailureBanner } from "./parts";
import { currentProject, reload } from "./store";
import { AwaitedAnswer, TestBox } from "./TestBox";

type Outcome = { id: string; since: number } | { report: AgentReport } | { error: string };

type Test = { outcome: Outcome | null; isRunning: boolean; run: (id: string) => Promise<void> };

/** A test that is still running ends with the component. */
export function useTest(): Test {
  const [outcome, setOutcome] = useState<Outcome | null>(null);
  const running = outcome && "id" in outcome ? outcome.id : null;
  useEffect(() => () => void (running && call("agents_stop_test", { id: running })), [running]);
  async function run(id: string): Promise<void> {
    setOutcome({ id, since: Date.now() });
    try {
      setOutcome({ report: await call("agents_test", { id, project: currentProject() }) });
    } catch (error) {
      setOutcome({ error: messageOf(error) });
    }
    await reload();
  }
  return { outcome, isRunning: running !== null, run };
}

export function TestOutcome({ outcome }: { outcome: Outcome }): JSX.Element {
  return (
    <TestBox outcome={outcome}>
      {"since" in outcome && <Waiting {...outcome} />}
      {"error" in outcome && <FailureBanner message={outcome.error} />}
      {"report" in outcome && <Report {...outcome.report} />}
    </TestBox>
  );
}

function Waiting({ id, since }: { id: string; since: number }): JSX.Element {
  const now = useNow(1000);
  return (
    <AwaitedAnswer stop={() => call("agents_stop_test", { id })}>
      <span aria-hidden>{elapsed(now - since)}</span>
    </AwaitedAnswer>
  );
}

function Report({ agent, capabilities, authMethods, mcpServers, warnings }: AgentReport): JSX.Element {
  return (
    <>
      <p className="row">
        <CircleCheck className="good" /> {agent} answered, and speaks ACP version 1.
      </p>
      <dl>
        <dt>Capabilities</dt>
        <dd className="tags">
          {capabilities.map((name) => (
            <code key={name} className="tag">
              {name}
            </code>
          ))}
          {capabilities.length === 0 && "Text prompts only"}
        </dd>
        {authMethods.length > 0 && (
          <>
            <dt>Sign-in</dt>
            <dd>{authMethods.map((method) => method.name).join(", ")}</dd>
          </>
        )}
        {mcpServers.length > 0 && (
          <>
            <dt>MCP servers</dt>
            <dd>
              {mcpServers.map(({ server, skipped }) => (
                <p key={server}>
                  {server}{" "}
                  <span className="faint">{skipped ? `would be skipped. ${skipped}` : "would be forwarded."}</span>
                </p>
              ))}
            </dd>
          </>
        )}
      </dl>
      {warnings.map((warning) => (
        <Banner key={warning} level="warning" text={warning} />
      ))}
    </>
  );
}
