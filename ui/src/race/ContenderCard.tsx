import { Box, ChevronRight } from "lucide-react";
import type { JSX, MouseEvent } from "react";
import { type Contender, call } from "../backend";
import { LOOKS } from "../check/looks";
import { verdictOf } from "../check/useCheck";
import { elapsed, plural, spent, visible } from "../controls/format";
import { ask } from "../controls/Question";
import { useNow } from "../controls/useNow";
import { Counts } from "../diff/Counts";
import { fileInLink } from "../markdown/links";
import { Markdown } from "../markdown/Markdown";
import { CommandOutput } from "../terminal/CommandOutput";
import { useModelTitle } from "../workspace/agents";
import { showThread } from "../workspace/navigation";
import { showFile } from "../workspace/requests";
import { bringBack } from "../worktree/commands";
import { standingOf } from "./standing";

type Props = { contender: Contender; hasKeptOther: boolean; onChange: () => void };

export function ContenderCard({ contender, hasKeptOther, onChange }: Props): JSX.Element {
  const { thread, turn, workedMs, closing, question, isKept, isSandboxed, hasBegun } = contender;
  const { id: threadId, changed, cost } = thread;
  const name = `${thread.race?.number} · ${useModelTitle(thread.model)}`;
  const { icon: Icon, tone, label, detail } = standingOf(contender);
  const isIdle = turn.phase === "idle";
  const canRetry = isIdle && hasBegun && turn.outcome?.type !== "ended" && !thread.archived && thread.branch !== null;

  const keep = (): void => bringBack(thread, true);

  function undoKeeping(title: string, then?: () => void): void {
    ask({
      title,
      body: `What you kept is taken out of the project${then ? " first" : ""}. Your own edits stay, and so does its worktree.`,
      action: "Take it out",
      run: () =>
        call("race_undo", { raceId: thread.race?.id ?? "" })
          .then(onChange)
          .then(then),
    });
  }

  /** The viewer belongs to a thread. */
  function openFileInThread(event: MouseEvent): void {
    const file = fileInLink((event.target as Element).closest("a")?.getAttribute("href") ?? "");
    if (file) void showThread(threadId).then(() => showFile(file.path, file.line));
  }

  return (
    <section className="card contender" aria-label={name} data-testid="contender" data-kept={isKept}>
      <div className="step">
        <h2 className="label clipped">{name}</h2>
        {isSandboxed && <Box role="img" aria-label="Sandboxed" />}
        <span className="spacer" />
        <span className="row status" data-testid="standing">
          <Icon className={tone} /> {label}
        </span>
      </div>
      <dl>
        <dt>Time</dt>
        <dd>{isIdle ? elapsed(workedMs) : <Clock from={turn.since - workedMs} />}</dd>
        <dt>Cost</dt>
        <dd>{spent(cost) || <span className="faint">Not reported</span>}</dd>
        <dt>Changes</dt>
        <dd>
          {changed?.files && thread.branch ? (
            <>
              {plural(changed.files, "file")} <Counts files={[changed]} />
            </>
          ) : (
            <span className="faint">{isIdle ? "None" : "Counted when it ends"}</span>
          )}
        </dd>
        <dt>Verdict</dt>
        <dd>
          {thread.branch ? <Check contender={contender} onChange={onChange} /> : <span className="faint">None</span>}
        </dd>
      </dl>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard */}
      <div className="closing" tabIndex={0} onClickCapture={openFileInThread}>
        {detail && <p className={tone}>{visible(detail)}</p>}
        {closing && <Markdown key={closing} text={closing} />}
      </div>
      <div className="row wrap contender-actions">
        <button
          type="button"
          className={question === null ? "button" : "button primary"}
          onClick={() => showThread(threadId)}
        >
          {question === null ? "Open" : "Answer"}
        </button>
        {!isIdle && (
          <button type="button" className="button" onClick={() => call("agent_cancel", { threadId })}>
            Stop
          </button>
        )}
        {canRetry && (
          <button type="button" className="button" onClick={() => call("agent_retry", { threadId })}>
            Retry
          </button>
        )}
        <span className="spacer" />
        {isKept && (
          <button type="button" className="button" onClick={() => undoKeeping("Take this out of the project?")}>
            Undo…
          </button>
        )}
        {isIdle && thread.branch && !isKept && (changed?.files || turn.outcome?.type !== "failed") && (
          <button
            type="button"
            className="button"
            data-testid="keep"
            onClick={hasKeptOther ? () => undoKeeping(`Keep ${name} instead?`, keep) : keep}
          >
            {hasKeptOther ? "Keep instead…" : "Keep…"}
          </button>
        )}
      </div>
    </section>
  );
}

function Clock({ from }: { from: number }): JSX.Element {
  return <>{elapsed(useNow(1000) - from)}</>;
}

function Check({ contender: { check, turn, thread }, onChange }: Omit<Props, "hasKeptOther">): JSX.Element {
  const verdict = verdictOf(check);
  const { icon: Icon, tone, label } = LOOKS[verdict];
  const canRun = turn.phase === "idle" && ["unchecked", "stale", "stopped"].includes(verdict);
  const shown = (
    <span className="row" title={visible(check.stale ?? check.command ?? "")} data-testid="contender-check">
      <Icon className={tone} /> {label}
      {canRun && (
        <button
          type="button"
          className="quiet"
          onClick={() => call("check_run", { threadId: thread.id }).then(onChange)}
        >
          Run
        </button>
      )}
    </span>
  );
  if (verdict !== "failed" || !check.last?.output) return shown;
  return (
    <details>
      <summary className="row">
        {shown} <ChevronRight className="chevron" />
      </summary>
      <CommandOutput screen={{ text: check.last.output, cut: false }} />
    </details>
  );
}
