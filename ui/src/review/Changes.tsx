// What a turn, or the whole thread, changed on disk.

import "./review.css";
import { Columns2, ListTree, Search } from "lucide-react";
import { type JSX, useLayoutEffect, useMemo } from "react";
import { call, type Scope } from "../backend";
import { usePosition } from "../branch/usePosition";
import { previewRevert } from "../changes/RevertDialog";
import { isOfGit, useChangesView } from "../changes/store";
import { CheckBar } from "../check/CheckBar";
import { useAction } from "../controls/actions";
import { Banner } from "../controls/Banner";
import { plural, visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { Counts } from "../diff/Counts";
import { useLayout } from "../preferences/layout";
import { useIsIdle, useThread, useView } from "../thread/context";
import { openDialog } from "../workspace/requests";
import { Committed, useCommitted } from "./committed";
import { RemoteChanges } from "./RemoteChanges";
import { Review, startFinding } from "./Review";
import { useFiles } from "./useFiles";

export function Changes(): JSX.Element {
  const threadId = useThread().id;
  const { turn, wholeThread, split, ofGit: wanted } = useChangesView();
  const { position } = usePosition();
  const worksRemotely = useView((view) => !!view.session.agent.worksRemotely);
  const hasRemote = useView((view) => !!view.state.remoteBranch) || worksRemotely;
  const hasOwn = useView((view) => view.state.summary.changed !== null) || !worksRemotely;
  const isPossible = {
    uncommitted: position !== null,
    branch: position === undefined || !!position?.base,
    remote: hasRemote,
  };
  const ofGit = (wanted && isPossible[wanted] ? wanted : null) ?? (hasOwn ? null : "remote");
  const treeHidden = useLayout((layout) => layout.treeHidden);
  const isIdle = useIsIdle();
  const chosen = turn?.threadId === threadId ? turn.entryId : undefined;
  const scope = useMemo((): Scope => {
    if (ofGit) return { type: ofGit };
    if (wholeThread) return { type: "since", entryId: 0 };
    return chosen === undefined ? { type: "lastTurn" } : { type: "entry", entryId: chosen };
  }, [ofGit, wholeThread, chosen]);

  useLayoutEffect(() => {
    const isChosen = useChangesView.getState().turn?.threadId === threadId;
    if (worksRemotely && !isChosen) useChangesView.setState({ ofGit: "remote" });
  }, [threadId, worksRemotely]);

  const showLast = (): void => useChangesView.setState({ wholeThread: false, turn: null, ofGit: null });
  const showWhole = (): void => useChangesView.setState({ wholeThread: true, turn: null, ofGit: null });
  const showUncommitted = (): void => useChangesView.setState({ ofGit: "uncommitted" });
  const showBranch = (): void => useChangesView.setState({ ofGit: "branch" });
  const showRemote = (): void => useChangesView.setState({ ofGit: "remote" });
  const toggleTree = (): void => useLayout.setState({ treeHidden: !treeHidden });
  const toggleSplit = (): void => useChangesView.setState({ split: !split });
  useAction({ id: "changes.last", title: "Changes of the last turn" }, showLast);
  useAction({ id: "changes.whole", title: "Changes of the whole thread" }, showWhole);
  useAction({ id: "changes.uncommitted", title: "Uncommitted changes" }, position ? showUncommitted : undefined);
  useAction({ id: "changes.branch", title: "Changes of the branch" }, position?.base ? showBranch : undefined);
  useAction({ id: "changes.remote", title: "Changes of the remote agent" }, hasRemote ? showRemote : undefined);
  useAction({ id: "changes.tree", title: "Show or hide the file tree" }, toggleTree);
  useAction(
    { id: "changes.split", title: split ? "Show changes in one column" : "Show changes side by side" },
    toggleSplit,
  );

  return (
    <>
      <div className="row changes-bar scopes">
        {scope.type === "entry" && (
          <button type="button" className="quiet" aria-pressed>
            Chosen turn
          </button>
        )}
        {hasRemote && (
          <button type="button" className="quiet" aria-pressed={ofGit === "remote"} onClick={showRemote}>
            Remote work
          </button>
        )}
        {hasOwn && (
          <>
            <button type="button" className="quiet" aria-pressed={scope.type === "lastTurn"} onClick={showLast}>
              {isIdle ? "Last turn" : "This turn"}
            </button>
            <button type="button" className="quiet" aria-pressed={scope.type === "since"} onClick={showWhole}>
              Whole thread
            </button>
          </>
        )}
        {position && (
          <button type="button" className="quiet" aria-pressed={ofGit === "uncommitted"} onClick={showUncommitted}>
            Uncommitted
          </button>
        )}
        {position?.base && (
          <button
            type="button"
            className="quiet"
            title={`All that differs from ${visible(position.base.name)}, committed or not`}
            aria-pressed={ofGit === "branch"}
            onClick={showBranch}
          >
            Whole branch
          </button>
        )}
        <span className="spacer" />
        <IconButton icon={ListTree} label="File tree" aria-pressed={!treeHidden} onClick={toggleTree} />
        <IconButton icon={Columns2} label="Side by side" className="split" aria-pressed={split} onClick={toggleSplit} />
      </div>
      {ofGit === "remote" ? (
        <RemoteChanges>{(fetches) => <Files scope={scope} hasRepository fetches={fetches} />}</RemoteChanges>
      ) : (
        <>
          <Files key={JSON.stringify(scope)} scope={scope} hasRepository={!!position} />
          <CheckBar>
            <button type="button" className="button" data-testid="commit" onClick={() => openDialog("commit")}>
              Commit…
            </button>
          </CheckBar>
        </>
      )}
    </>
  );
}

function NoChanges({ scope, isIdle }: { scope: Scope; isIdle: boolean }): JSX.Element {
  if (isOfGit(scope)) {
    return (
      <div className="empty">
        <h2>No changes</h2>
        <p>
          {scope.type === "uncommitted"
            ? "Everything is committed."
            : "The files are as they were where the branch began."}
        </p>
      </div>
    );
  }
  return (
    <div className="empty">
      <h2>{isIdle ? "No changes" : "No changes yet"}</h2>
      <p>
        {isIdle && scope.type === "lastTurn"
          ? "The last turn changed no files."
          : "Whatever the agent changes in this folder, by any means, shows here."}
      </p>
    </div>
  );
}

/** `fetches` counts those of a remote branch. */
type FilesProps = { scope: Scope; hasRepository: boolean; fetches?: number };

function Files({ scope, hasRepository, fetches }: FilesProps): JSX.Element | null {
  const threadId = useThread().id;
  const isIdle = useIsIdle();
  const { files, error, markSeen, refresh } = useFiles(scope, fetches);
  const standing = files?.filter(({ status }) => status !== "reverted") ?? [];
  const committed = useCommitted(hasRepository && isIdle && !isOfGit(scope) ? files : undefined);
  const mayKeep = standing.some(({ mark }) => mark !== "kept");
  const mayRevert = isIdle && !isOfGit(scope) && standing.length > 0;
  const keepAll = (): Promise<void> => call("changes_keep", { threadId, scope, files: standing }).then(refresh);
  const revertAll = (): void => previewRevert({ threadId, scope, purpose: "revert" });
  useAction({ id: "changes.keepAll", title: "Keep all changes" }, mayKeep ? keepAll : undefined);
  useAction({ id: "changes.revertAll", title: "Revert all changes…" }, mayRevert ? revertAll : undefined);
  // Until a first fetch is over, the branch may not be here.
  if (error && fetches === 0) return <p className="empty muted">Fetching the branch…</p>;
  if (error) return <Banner level="error" text={error} />;
  if (!files) return null;
  if (files.length === 0) return <NoChanges scope={scope} isIdle={isIdle} />;
  const isGrowing = !isIdle && scope.type !== "entry" && scope.type !== "remote";
  const done = standing.filter(({ path }) => committed.has(path)).length;
  const unseen = standing.filter(({ mark }) => mark === "unseen").length;
  return (
    <>
      <div className="row changes-bar" data-testid="changes-summary">
        <span className="changes-count">
          {plural(standing.length, "file")}
          {isGrowing && " so far"}
        </span>{" "}
        <Counts files={standing} />
        {unseen > 0 && <span className="muted small clipped">{unseen} not yet seen</span>}
        {done > 0 && <span className="muted small clipped">{done === standing.length ? "All" : done} committed</span>}
        <span className="spacer" />
        <IconButton icon={Search} label="Find in the changes" onClick={startFinding} />
        <button type="button" className="quiet" disabled={!mayKeep} onClick={keepAll}>
          {scope.type === "remote" ? "Mark all as reviewed" : "Keep all"}
        </button>
        {!isOfGit(scope) && (
          <button type="button" className="quiet" disabled={!mayRevert} onClick={revertAll}>
            Revert all…
          </button>
        )}
      </div>
      <Committed value={committed}>
        <Review scope={scope} files={files} onSeen={markSeen} onStale={refresh} />
      </Committed>
    </>
  );
}
