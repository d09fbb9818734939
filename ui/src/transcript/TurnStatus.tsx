// The line under the last entry: what the turn is doing, or what can be done about how it ended.

import { ChevronDown, Clock, History, Hourglass, LoaderCircle, RotateCw } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { call } from "../backend";
import { useAction } from "../controls/actions";
import { elapsed, plural, timestamp } from "../controls/format";
import { Menu, MenuItem } from "../controls/Menu";
import { useNow } from "../controls/useNow";
import { openSettings } from "../settings";
import { useThread, useView } from "../thread/context";
import { usePlanLimit } from "../thread/usePlanLimit";
import { refreshAgents, useAgents, useModelTitle } from "../workspace/agents";
import { restartAgent } from "../workspace/restart";

const THINKING_AFTER_MS = 1000;
const QUIET_AFTER_MS = 20_000;
const SLOW_AFTER_MS = 5000;
/** ACP has no error code for a used-up quota, so it is recognised by the message. */
const OUT_OF_QUOTA =
  /quota|rate.?limit|usage limit|limit reached|hit your limit|exhausted|credit|billing|overloaded|\b429\b/i;

export function TurnStatus(): JSX.Element {
  const thread = useThread();
  const threadId = thread.id;
  const { turn, decisions, canRetry, canRestore, checkpointedFiles, resumesAt } = useView((view) => view.state);
  const limit = usePlanLimit();
  const reached = canRetry && limit?.status === "reached" ? limit : null;
  const wait = (wait: boolean): Promise<null> => call("agent_wait_for_limit", { threadId, wait });
  const isEmpty = turn.phase === "idle" && turn.outcome?.type === "ended" && turn.outcome.stopReason === "end_turn";
  const retry = (): Promise<null> => call("agent_retry", { threadId });
  const stop = (): Promise<null> => thread.stop();
  useAction({ id: "turn.retry", title: "Retry the last turn" }, canRetry ? retry : undefined);
  useAction({ id: "turn.stop", title: "Stop the turn" }, "since" in turn ? stop : undefined);
  return (
    <div className="turn-status column" data-testid="turn-status">
      {checkpointedFiles !== null && (
        <div className="step" data-testid="checkpoint">
          <LoaderCircle className="spin" />
          <span>Recording a checkpoint</span>
          <span className="faint elapsed">{plural(checkpointedFiles, "file")}</span>
          <button type="button" className="quiet" onClick={() => call("checkpoint_skip", { threadId })}>
            Skip
          </button>
        </div>
      )}
      {"since" in turn && decisions.length === 0 && checkpointedFiles === null && (
        <Progress key={turn.phase} phase={turn.phase} since={turn.since} />
      )}
      {turn.phase === "idle" && (reached || resumesAt !== null) && (
        <div className="step" data-testid="limit">
          <Hourglass />
          <span>
            {reached && `Your plan's ${reached.name} is reached. `}
            {resumesAt === null
              ? reached?.resetsAt && `It resets at ${timestamp(reached.resetsAt)}.`
              : `The turn goes on at ${timestamp(resumesAt)}, even with the window closed.`}
          </span>
        </div>
      )}
      {turn.phase === "idle" && (
        <div className="row wrap">
          {resumesAt !== null && (
            <button type="button" className="button" data-testid="stop-waiting" onClick={() => wait(false)}>
              Don't go on
            </button>
          )}
          {resumesAt === null && reached?.resetsAt && (
            <button type="button" className="button" data-testid="wait-for-limit" onClick={() => wait(true)}>
              <Clock /> Go on then
            </button>
          )}
          {canRetry && (
            <button type="button" className="button" data-testid="retry" onClick={retry}>
              <RotateCw /> Retry
            </button>
          )}
          {canRetry &&
            (reached || (turn.outcome?.type === "failed" ? OUT_OF_QUOTA.test(turn.outcome.message) : isEmpty)) && (
              <OtherAgents />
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

function OtherAgents(): JSX.Element {
  const threadId = useThread().id;
  const current = useView((view) => view.state.summary.model);
  const agents = useAgents((state) => state.list?.agents);
  const others =
    agents?.filter(({ available, model, source }) => available && model !== current && source !== "demo") ?? [];
  const handOver = (model: string): Promise<null> =>
    call("thread_set_model", { threadId, model }).then(() => call("agent_retry", { threadId }));
  const trigger = (
    <button type="button" className="button" data-testid="hand-over">
      Continue with another agent <ChevronDown />
    </button>
  );
  return (
    <Menu trigger={trigger} thenFocus="composer" onOpen={refreshAgents}>
      {others.map(({ model, title }) => (
        <MenuItem key={model} data-model={model} onSelect={() => handOver(model)}>
          {title}
        </MenuItem>
      ))}
      <MenuItem onSelect={() => openSettings("agents")}>Add an agent…</MenuItem>
    </Menu>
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
          <button type="button" className="quiet" onClick={() => thread.stop()}>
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
