// At the foot of the changes: whether these very files have passed the project's check.

import "./check.css";
import { ChevronRight, Settings2 } from "lucide-react";
import { type JSX, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { type CheckStatus, call } from "../backend";
import { Banner } from "../controls/Banner";
import { elapsed, visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { useAttempt } from "../controls/useAttempt";
import { CommandOutput } from "../terminal/CommandOutput";
import { useOutput } from "../terminal/useOutput";
import { useThread } from "../thread/context";
import { handOver } from "../workspace/message";
import { openDialog, useRequests } from "../workspace/requests";
import { LOOKS } from "./looks";
import { followCheck, useCheck, type Verdict, verdictOf } from "./useCheck";

function detailOf({ command, file, last, stale }: CheckStatus, verdict: Verdict): string {
  if (verdict === "none") return file.check ? "The project names one that you have not trusted" : "";
  if (verdict === "stale") return stale ?? "";
  const hasTime = last && (verdict === "passed" || verdict === "failed");
  return hasTime ? `${command} · ${elapsed(last.endedAt - last.beganAt)}` : (command ?? "");
}

export function CheckBar({ children }: { children: ReactNode }): JSX.Element {
  const thread = useThread();
  const { status, error, run } = useCheck();
  const [choice, setChoice] = useState<{ of: Verdict; isOpen: boolean }>();
  const [sentAt, setSentAt] = useState<number>();
  const { busy, error: failure, attempt } = useAttempt();
  const isWanted = useRequests((requests) => requests.wantsCheck) && status !== undefined;
  const takeRequest = useEffectEvent(() => {
    useRequests.setState({ wantsCheck: false });
    void attempt(run);
  });
  useEffect(() => void (isWanted && takeRequest()), [isWanted]);

  const verdict = status ? verdictOf(status) : "unchecked";
  const { icon: Icon, tone, label } = LOOKS[verdict];
  const detail = visible(status ? detailOf(status, verdict) : "");
  const last = verdict === "none" || verdict === "running" ? null : status?.last;
  const hasOutput = verdict === "running" || !!last?.output;
  const isOpen = hasOutput && (choice?.of === verdict ? choice.isOpen : verdict === "failed" || verdict === "running");

  async function send(): Promise<void> {
    await handOver(thread, () => call("check_send", { threadId: thread.id }));
    setSentAt(last?.endedAt);
  }

  return (
    <section className="check" aria-label="Check and commit" data-testid="check" data-verdict={status && verdict}>
      {(failure ?? error) && <Banner level="error" text={failure ?? error ?? ""} />}
      {isOpen && status?.runningSince && <Live key={status.runningSince} />}
      {isOpen && last && <CommandOutput screen={{ text: last.output, cut: false }} />}
      <div className="row check-bar">
        {status && (
          <button
            type="button"
            className="row check-verdict"
            title={detail}
            aria-expanded={hasOutput ? isOpen : undefined}
            disabled={!hasOutput}
            onClick={() => setChoice({ of: verdict, isOpen: !isOpen })}
          >
            <Icon className={tone} />
            <strong role="status">{label}</strong>
            <span className="muted small clipped">{detail}</span>
            {hasOutput && <ChevronRight className="chevron" />}
          </button>
        )}
        <div className="row check-actions">
          {verdict === "failed" && (
            <button
              type="button"
              className="quiet"
              data-testid="send-failure"
              disabled={busy || sentAt === last?.endedAt}
              onClick={() => attempt(send)}
            >
              {sentAt === last?.endedAt ? "Sent" : "Send to the agent"}
            </button>
          )}
          <button
            type="button"
            className="quiet"
            data-testid="run-check"
            disabled={!status}
            onClick={(event) =>
              event.detail < 2 &&
              attempt(
                verdict === "running" ? () => call("check_stop", { threadId: thread.id }).finally(followCheck) : run,
              )
            }
          >
            {verdict === "running" ? "Stop" : verdict === "none" ? "Set up a check…" : "Run check"}
          </button>
          {verdict !== "none" && (
            <IconButton icon={Settings2} label="Check settings" onClick={() => openDialog("check")} />
          )}
          {children}
        </div>
      </div>
    </section>
  );
}

function Live(): JSX.Element | null {
  const threadId = useThread().id;
  const { screen, error } = useOutput((from) => call("check_read", { threadId, from }), followCheck);
  if (error) return <Banner level="error" text={error} />;
  return screen.text ? <CommandOutput screen={screen} /> : null;
}
