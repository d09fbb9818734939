// What a turn, or the whole thread, changed on disk.

import "./review.css";
import { Columns2, ListTree, Search } from "lucide-react";
import { type JSX, useMemo } from "react";
import { call, type Scope } from "../backend";
import { previewRevert } from "../changes/RevertDialog";
import { useChangesView } from "../changes/store";
import { useAction } from "../controls/actions";
import { Banner } from "../controls/Banner";
import { plural } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { Counts } from "../diff/Counts";
import { useLayout } from "../preferences/layout";
import { useThread, useView } from "../thread/context";
import { Review, startFinding } from "./Review";
import { useFiles } from "./useFiles";

export function Changes(): JSX.Element {
  const threadId = useThread().id;
  const { turn, wholeThread, split } = useChangesView();
  const treeHidden = useLayout((layout) => layout.treeHidden);
  const isIdle = useView((view) => view.state.turn.phase === "idle");
  const chosen = turn?.threadId === threadId ? turn.entryId : undefined;
  const scope = useMemo((): Scope => {
    if (wholeThread) return { type: "since", entryId: 0 };
    return chosen === undefined ? { type: "lastTurn" } : { type: "entry", entryId: chosen };
  }, [wholeThread, chosen]);

  const showLast = (): void => useChangesView.setState({ wholeThread: false, turn: null });
  const showWhole = (): void => useChangesView.setState({ wholeThread: true, turn: null });
  const toggleTree = (): void => useLayout.setState({ treeHidden: !treeHidden });
  const toggleSplit = (): void => useChangesView.setState({ split: !split });
  useAction({ id: "changes.last", title: "Changes of the last turn" }, showLast);
  useAction({ id: "changes.whole", title: "Changes of the whole thread" }, showWhole);
  useAction({ id: "changes.tree", title: "Show or hide the file tree" }, toggleTree);
  useAction(
    { id: "changes.split", title: split ? "Show changes in one column" : "Show changes side by side" },
    toggleSplit,
  );

  return (
    <>
      <div className="row changes-bar">
        {scope.type === "entry" && (
          <button type="button" className="quiet" aria-pressed>
            Chosen turn
          </button>
        )}
        <button type="button" className="quiet" aria-pressed={scope.type === "lastTurn"} onClick={showLast}>
          {isIdle ? "Last turn" : "This turn"}
        </button>
        <button type="button" className="quiet" aria-pressed={wholeThread} onClick={showWhole}>
          Whole thread
        </button>
        <span className="spacer" />
        <IconButton icon={ListTree} label="File tree" aria-pressed={!treeHidden} onClick={toggleTree} />
        <IconButton icon={Columns2} label="Side by side" aria-pressed={split} onClick={toggleSplit} />
      </div>
      <Files key={JSON.stringify(scope)} scope={scope} />
    </>
  );
}

function NoChanges({ scope, isIdle }: { scope: Scope; isIdle: boolean }): JSX.Element {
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

function Files({ scope }: { scope: Scope }): JSX.Element | null {
  const threadId = useThread().id;
  const isIdle = useView((view) => view.state.turn.phase === "idle");
  const { files, error, markSeen, refresh } = useFiles(scope);
  const standing = files?.filter(({ status }) => status !== "reverted") ?? [];
  const mayKeep = standing.some(({ mark }) => mark !== "kept");
  const mayRevert = isIdle && standing.length > 0;
  const keepAll = (): Promise<void> => call("changes_keep", { threadId, scope, files: standing }).then(refresh);
  const revertAll = (): void => previewRevert({ threadId, scope, purpose: "revert" });
  useAction({ id: "changes.keepAll", title: "Keep all changes" }, mayKeep ? keepAll : undefined);
  useAction({ id: "changes.revertAll", title: "Revert all changes…" }, mayRevert ? revertAll : undefined);
  if (error) return <Banner level="error" text={error} />;
  if (!files) return null;
  if (files.length === 0) return <NoChanges scope={scope} isIdle={isIdle} />;
  const isGrowing = !isIdle && scope.type !== "entry";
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
        <span className="spacer" />
        <IconButton icon={Search} label="Find in the changes" onClick={startFinding} />
        <button type="button" className="quiet" disabled={!mayKeep} onClick={keepAll}>
          Keep all
        </button>
        <button type="button" className="quiet" disabled={!mayRevert} onClick={revertAll}>
          Revert all…
        </button>
      </div>
      <Review scope={scope} files={files} onSeen={markSeen} onStale={refresh} />
    </>
  );
}
