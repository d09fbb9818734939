// The line under the last entry: what the turn is doing, or what can be done about how it ended.

import { History, LoaderCircle, RotateCw } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { useModelTitle } from "../app/store";
import { call } from "../backend";
import { elapsed } from "../controls/format";
import { useNow } from "../controls/useNow";
import { useThread, useView } from "../thread/context";
import { restartAgent } from "../thread/ThreadMenu";

const THINKING_AFTER_MS = 1000;
const QUIET_AFTER_MS = 20_000;
const SLOW_AFTER_MS = 5000;

export function TurnStatus(): JSX.Element {
  const threadId = useThread().id;
  const { turn, decisions, canRetry, canRestore } = useView((view) => view.state);
  return (
    <div className="turn-status column" data-testid="turn-status">
      <span className="unseen" role="status">
        {decisions[0]?.title ??
          (turn.phase === "idle" ? turn.outcome && "The turn has ended." : "The agent is working.")}
      </span>
      {"since" in turn && decisions.length === 0 && <Progress key={turn.phase} phase={turn.phase} since={turn.since} />}
      {turn.phase === "elsewhere" && <p className="step">Another Tiller process is running this turn.</p>}
      {turn.phase === "idle" && (
        <div className="row">
          {canRetry && (
            <button
              type="button"
              className="button"
              data-testid="retry"
              onClick={() => call("agent_retry", { threadId })}
            >
              <RotateCw /> Retry
            </button>
          )}
          {canRestore && (
            <button type="button" className="quiet" onClick={() => call("agent_restore", { threadId })}>
              <History /> Try restoring again
            </button>
          )}
        </div>
      )}
    </div>
  );
}

function Progress({ phase, since }: { phase: "starting" | "running" | "stopping"; since: number }): JSX.Element {
  const thread = useThread();
  const summary = useView((view) => view.state.summary);
  const lastKind = useView((view) => view.entries.get(view.total - 1)?.kind);
  const agent = useModelTitle(summary.model);
  const now = useNow(500);
  const [heard] = useState(() => ({ at: Date.now() }));
  useEffect(() => thread.view.subscribe(() => (heard.at = Date.now())), [thread, heard]);
  const [log, setLog] = useState<string | null>(null);

  const quiet = now - heard.at;
  const isThinking = lastKind === "user" || (lastKind === "agent" && quiet > THINKING_AFTER_MS);
  const running =
    quiet > QUIET_AFTER_MS ? `Nothing from ${agent} for ${elapsed(quiet)}` : isThinking ? "Thinking" : "Working";
  const isSlow = phase === "running" ? quiet > QUIET_AFTER_MS : now - since > SLOW_AFTER_MS;
  const showLog = async (): Promise<void> => setLog(await call("agent_stderr", { threadId: thread.id }));
  return (
    <>
      <div className="step">
        <LoaderCircle className="spin" />
        <span>{{ starting: `Starting ${agent}`, running, stopping: "Stopping" }[phase]}</span>
        <span className="faint elapsed">{elapsed(now - since)}</span>
        {phase === "starting" && (
          <button type="button" className="quiet" onClick={() => call("agent_cancel", { threadId: thread.id })}>
            Cancel
          </button>
        )}
        {isSlow && phase === "stopping" && (
          <button type="button" className="button" onClick={() => restartAgent(summary)}>
            It is not stopping. Restart the agent
          </button>
        )}
        {isSlow && (
          <button type="button" className="quiet" onClick={showLog}>
            Show its log
          </button>
        )}
      </div>
      {log !== null && <pre className="output card">{log || "The agent has logged nothing."}</pre>}
    </>
  );
}
