// A pull request's state, checks and comments. Each failure and comment can go to the agent.

import { SquareArrowOutUpRight } from "lucide-react";
import { type JSX, useState } from "react";
import { call, type ForgeCheck, type ForgeComment, type PullRequest } from "../backend";
import { Banner } from "../controls/Banner";
import { timestamp, visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { useAttempt } from "../controls/useAttempt";
import { useThread } from "../thread/context";
import { tellAgent } from "../workspace/message";
import { showFile } from "../workspace/requests";
import { CHECK_LOOKS, checksOf, STATES } from "./pullRequest";

const REVIEWS: Record<string, string> = {
  APPROVED: "Approved",
  CHANGES_REQUESTED: "Changes requested",
  REVIEW_REQUIRED: "Awaits review",
};

export function PullRequestView({ pull, top }: { pull: PullRequest; top: string }): JSX.Element {
  const { number, title, url, state, review, comments } = pull;
  return (
    <div className="card" data-testid="pull-request">
      <div className="step">
        <span className="pull-state" data-state={state}>
          {STATES[state]}
        </span>
        <span className="label clipped" title={visible(title)}>
          {visible(title)}
        </span>
        <span className="status">#{number}</span>
        <span className="spacer" />
        <span className="status">{REVIEWS[review ?? ""]}</span>
        <LinkButton url={url} label="Open the pull request's page" />
      </div>
      {checksOf(pull).map((check) => (
        <Check key={`${check.name} ${check.url}`} check={check} />
      ))}
      {comments.map((comment) => (
        <Comment key={JSON.stringify(comment)} comment={comment} top={top} />
      ))}
      {pull.checks.length + comments.length === 0 && <p className="forge-row muted">No checks or comments yet.</p>}
    </div>
  );
}

function LinkButton({ url, label }: { url: string; label: string }): JSX.Element {
  return <IconButton icon={SquareArrowOutUpRight} label={label} onClick={() => call("open_link", { url })} />;
}

function Check({ check: { name, state, url, job } }: { check: ForgeCheck }): JSX.Element {
  const thread = useThread();
  const { icon: Icon, tone, label } = CHECK_LOOKS[state];
  async function send(): Promise<void> {
    const log = job
      ? await call("pull_request_log", { threadId: thread.id, job })
      : `Its log is at ${url ?? "the forge"}.`;
    await tellAgent(
      thread,
      "A check failed on the pull request. Find the cause and fix it.",
      `${log}\n\nCheck: ${name}`,
    );
  }
  return (
    <div className="row wrap forge-row" data-testid="forge-check" data-state={state}>
      <Icon className={tone} role="img" aria-label={label} />
      <span className="clipped spacer">{visible(name)}</span>
      {state === "failed" && <SendButton send={send} />}
      {url && <LinkButton url={url} label={`Open the page of ${visible(name)}`} />}
    </div>
  );
}

/** As plain text: Markdown could hide from the reader a part that the agent would get. */
function Comment({
  comment: { author, text, at, path, line },
  top,
}: {
  comment: ForgeComment;
  top: string;
}): JSX.Element {
  const thread = useThread();
  const place = path && (line ? `${path}:${line}` : path);
  const quote = `${author}${place ? ` on ${place}` : ""}:\n${text}`;
  return (
    <div className="row wrap forge-row" data-testid="forge-comment">
      <strong>{visible(author)}</strong>
      {path && place && (
        <button type="button" className="quiet mono forge-place" onClick={() => showFile(`${top}/${path}`, line)}>
          <span className="clipped">{visible(place)}</span>
        </button>
      )}
      <span className="faint small spacer">{Date.parse(at) ? timestamp(Date.parse(at)) : ""}</span>
      <SendButton send={() => tellAgent(thread, "Address this comment on the pull request.", quote)} />
      <p>{visible(text.replaceAll("\r\n", "\n").trim())}</p>
    </div>
  );
}

function SendButton({ send }: { send: () => Promise<void> }): JSX.Element {
  const [isSent, setSent] = useState(false);
  const { busy, error, attempt } = useAttempt();
  return (
    <>
      <button
        type="button"
        className="quiet"
        disabled={busy || isSent}
        onClick={() => attempt(() => send().then(() => setSent(true)))}
      >
        {isSent ? "Sent" : "Send to the agent"}
      </button>
      {error && <Banner level="error" text={error} />}
    </>
  );
}
