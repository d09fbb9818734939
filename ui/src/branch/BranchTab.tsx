// The branch: its commits, its base, its remote and its pull request.

import "./branch.css";
import { GitBranch, LoaderCircle, RefreshCw } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { type BranchPosition, type CommitSource, call, type GitRefusal } from "../backend";
import { useAction } from "../controls/actions";
import { Banner } from "../controls/Banner";
import { plural, visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { useAttempt } from "../controls/useAttempt";
import { usePolled } from "../controls/usePolled";
import { useIsIdle, useRestingVersion, useThread } from "../thread/context";
import { openDialog } from "../workspace/requests";
import { Merging } from "./Merging";
import { PullRequestView } from "./PullRequestView";
import { isOpen } from "./pullRequest";
import { Refused } from "./Refused";
import { askForBranch } from "./startBranch";
import { followGit, usePosition } from "./usePosition";
import { useOpened, usePullRequest } from "./usePullRequest";

const LOOK_EVERY_MS = 3000;

export function BranchTab(): JSX.Element | null {
  const { position, error } = usePosition(LOOK_EVERY_MS);
  if (error) return <Banner level="error" text={error} />;
  if (position) return <Branch position={position} />;
  return position === undefined ? null : (
    <div className="empty">
      <h2>No repository</h2>
      <p>
        Run <code>git init</code> in this folder to commit and open pull requests from here.
      </p>
    </div>
  );
}

function Branch({ position }: { position: BranchPosition }): JSX.Element {
  const thread = useThread();
  const threadId = thread.id;
  const isIdle = useIsIdle();
  const { branch, head, base, remote, pushed, commits, operation } = position;
  const [asked, setAsked] = useState(0);
  const opened = useOpened();
  const { pull, error: forgeError, isAsking } = usePullRequest(position, asked + opened);
  const [refused, setRefused] = useState<{ refusal: GitRefusal; what: string }>();
  const { busy, error, attempt } = useAttempt();
  const version = `${useRestingVersion()} ${head} ${operation}`;
  // The commit's dialog tells of an error.
  const { value: uncommitted } = usePolled(
    async () => (isIdle && !operation ? (await call("commit_preview", { threadId })).files.length : 0),
    version,
  );
  // A commit answers what git complained of.
  useEffect(() => setRefused(undefined), [head]);

  function git(what: string, run: () => Promise<GitRefusal | null>): Promise<void> {
    setRefused(undefined);
    return attempt(async () => {
      const refusal = await run().finally(followGit);
      if (refusal) setRefused({ refusal, what });
    });
  }

  const refresh = (): Promise<void> =>
    git("fetch", () => call("branch_fetch", { threadId })).then(() => setAsked(asked + 1));
  const push = (): Promise<void> => git("push", () => call("branch_push", { threadId }));
  const takeIn = (from: CommitSource): Promise<void> => git("merge", () => call("branch_take_in", { threadId, from }));
  const mayPush = !busy && !!branch && !!head && !!remote && pushed?.ahead !== 0 && !pushed?.behind;
  const mayTakeIn = !busy && isIdle && !operation;
  useAction({ id: "branch.push", title: "Push the branch" }, mayPush ? push : undefined);
  useAction(
    { id: "branch.takeIn", title: "Take in the base's new commits" },
    mayTakeIn && base?.behind ? () => takeIn("base") : undefined,
  );
  useAction({ id: "branch.start", title: "Start a branch here…" }, () => askForBranch(thread));

  return (
    <div className="stack branch" data-testid="branch-tab">
      <div className="row">
        <GitBranch className="muted" />
        <h2 className="clipped">{visible(branch ?? `Detached at ${head}`)}</h2>
        <span className="spacer" />
        {(busy || isAsking) && <LoaderCircle className="spin muted" role="img" aria-label="Working" />}
        <button type="button" className="quiet" onClick={() => askForBranch(thread)}>
          New branch…
        </button>
        {remote && <IconButton icon={RefreshCw} label="Fetch, and ask the forge" disabled={busy} onClick={refresh} />}
      </div>
      {error && <Banner level="error" text={error} />}
      {refused && <Refused {...refused} onSent={() => setRefused(undefined)} />}
      {operation && <Merging position={position} isBusy={busy || !isIdle} git={git} />}

      <div className="card">
        {!!uncommitted && (
          <div className="row branch-row" data-testid="uncommitted">
            <span className="spacer">This thread has uncommitted changes in {plural(uncommitted, "file")}.</span>
            <button type="button" className="button" onClick={() => openDialog("commit")}>
              Commit…
            </button>
          </div>
        )}
        <div className="row branch-row" data-testid="base">
          <span className="spacer">{visible(baseSentence(position))}</span>
          {!!base?.behind && (
            <button type="button" className="button" disabled={!mayTakeIn} onClick={() => takeIn("base")}>
              Take in {plural(base.behind, "commit")}
            </button>
          )}
        </div>
        <div className="row branch-row" data-testid="remote">
          <span className="spacer">{visible(remoteSentence(position))}</span>
          {!!pushed?.behind && pushed.name !== base?.name && (
            <button type="button" className="button" disabled={!mayTakeIn} onClick={() => takeIn("remote")}>
              Take in {plural(pushed.behind, "commit")}
            </button>
          )}
          {remote && branch && pushed?.ahead !== 0 && !pushed?.behind && (
            <button type="button" className="button" disabled={!mayPush} onClick={push}>
              Push
            </button>
          )}
          {remote && !!base?.ahead && !isOpen(pull) && (
            <button type="button" className="button primary" disabled={busy} onClick={() => openDialog("pullRequest")}>
              Pull request…
            </button>
          )}
        </div>
      </div>

      {forgeError && <Banner level="warning" text={forgeError} />}
      {pull && <PullRequestView pull={pull} top={position.top} />}

      {commits.length > 0 && (
        <h3 className="muted small commits-title">Commits that {visible(base?.name ?? "")} lacks</h3>
      )}
      {commits.length > 0 && (
        <ol className="commits">
          {commits.map(({ id, subject }) => (
            <li key={id} className="row">
              <span className="mono faint">{id}</span>
              <span className="clipped">{visible(subject)}</span>
            </li>
          ))}
        </ol>
      )}
    </div>
  );
}

function baseSentence({ head, base }: BranchPosition): string {
  if (!head) return "There is no commit yet.";
  if (!base) return "It has no base to be compared with.";
  const { name, ahead, behind } = base;
  if (ahead && behind) return `${plural(ahead, "commit")} ahead of ${name}, and ${behind} behind.`;
  if (ahead) return `${plural(ahead, "commit")} ahead of ${name}.`;
  return behind ? `${plural(behind, "commit")} behind ${name}.` : `Level with ${name}.`;
}

function remoteSentence({ branch, remote, pushed }: BranchPosition): string {
  if (!remote) return "The repository has no remote to push to.";
  if (!branch) return "Start a branch to push these commits.";
  if (!pushed) return `Not yet pushed to ${remote}.`;
  const lacking = pushed.behind ? ` ${pushed.name} has ${plural(pushed.behind, "commit")} that you lack.` : "";
  return (pushed.ahead ? `${plural(pushed.ahead, "commit")} not yet pushed.` : `All is pushed to ${remote}.`) + lacking;
}
