// What a turn, or the whole thread, changed on disk.

import "./review.css";
import { Columns2, ListTree, Search } from "lucide-react";
import { type JSX, useMemo, useState } from "react";
import { useShallow } from "zustand/shallow";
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
import { RunningTurn } from "./RunningTurn";
import { editsSoFar, lastChanges } from "./turns";
import { useFiles } from "./useFiles";

export function Changes(): JSX.Element {
  const threadId = useThread().id;
  const { turn, wholeThread, split } = useChangesView();
  const treeHidden = useLayout((layout) => layout.treeHidden);
  const last = useView(lastChanges);
  const edits = useView(useShallow(editsSoFar));
  const [wantsRunning, setWantsRunning] = useState(false);
  const showsRunning = wantsRunning && edits.length > 0;
  const entryId = turn?.threadId === threadId ? turn.entryId : last;

  function choose(view: Partial<ReturnType<typeof useChangesView.getState>>): void {
    setWantsRunning(false);
    useChangesView.setState(view);
  }

  const toggleTree = (): void => useLayout.setState({ treeHidden: !treeHidden });
  const toggleSplit = (): void => useChangesView.setState({ split: !split });
  useAction({ id: "changes.last", title: "Changes of the last turn" }, () =>
    choose({ wholeThread: false, turn: null }),
  );
  useAction({ id: "changes.whole", title: "Changes of the whole thread" }, () =>
    choose({ wholeThread: true, turn: null }),
  );
  useAction({ id: "changes.tree", title: "Show or hide the file tree" }, toggleTree);
  useAction(
    { id: "changes.split", title: split ? "Show changes in one column" : "Show changes side by side" },
    toggleSplit,
  );

  function content(): JSX.Element {
    const running = edits.length > 0 ? <RunningTurn edits={edits} /> : undefined;
    if (showsRunning && running) return running;
    if (wholeThread) return <Files key="whole" type="since" entryId={0} instead={running} />;
    if (entryId === undefined) return <NoChanges text="The last turn changed no files." />;
    // All that follows the last turn is reverts and rewinds. Counting them in makes the view true to the disk.
    const type = entryId === last ? "since" : "entry";
    return <Files key={`${type} ${entryId}`} type={type} entryId={entryId} />;
  }

  return (
    <>
      <div className="row changes-bar">
        {edits.length > 0 && (
          <button type="button" className="quiet" aria-pressed={showsRunning} onClick={() => setWantsRunning(true)}>
            Running turn
          </button>
        )}
        <button
          type="button"
          className="quiet"
          aria-pressed={!showsRunning && !wholeThread}
          onClick={() => choose({ wholeThread: false })}
        >
          {entryId === last ? "Last turn" : "Chosen turn"}
        </button>
        <button
          type="button"
          className="quiet"
          aria-pressed={!showsRunning && wholeThread}
          onClick={() => choose({ wholeThread: true, turn: null })}
        >
          Whole thread
        </button>
        <span className="spacer" />
        <IconButton icon={ListTree} label="File tree" aria-pressed={!treeHidden} onClick={toggleTree} />
        <IconButton icon={Columns2} label="Side by side" aria-pressed={split} onClick={toggleSplit} />
      </div>
      {content()}
    </>
  );
}

function NoChanges({ text }: { text: string }): JSX.Element {
  return (
    <div className="empty">
      <h2>No changes</h2>
      <p>{text}</p>
    </div>
  );
}

/** `instead` is shown if the scope has no files. */
function Files({ type, entryId, instead }: Scope & { instead?: JSX.Element }): JSX.Element | null {
  const threadId = useThread().id;
  const isIdle = useView((view) => view.state.turn.phase === "idle");
  const scope = useMemo((): Scope => ({ type, entryId }), [type, entryId]);
  const { files, error, markSeen, refresh } = useFiles(scope, type === "since" && entryId > 0 ? entryId : undefined);
  const standing = files?.filter(({ status }) => status !== "reverted") ?? [];
  const mayKeep = standing.some(({ mark }) => mark !== "kept");
  const mayRevert = isIdle && standing.length > 0;
  const keepAll = (): Promise<void> => call("changes_keep", { threadId, scope, files: standing }).then(refresh);
  const revertAll = (): void =>
    previewRevert({ threadId, scope, purpose: "revert", paths: standing.map(({ path }) => path) });
  useAction({ id: "changes.keepAll", title: "Keep all changes" }, mayKeep ? keepAll : undefined);
  useAction({ id: "changes.revertAll", title: "Revert all changes…" }, mayRevert ? revertAll : undefined);
  if (error) return <Banner level="error" text={error} />;
  if (!files) return null;
  if (files.length === 0) {
    const text = "Whatever the agent changes in this folder, by any means, shows here when its turn ends.";
    return instead ?? <NoChanges text={text} />;
  }
  const unseen = standing.filter(({ mark }) => mark === "unseen").length;
  return (
    <>
      <div className="row changes-bar" data-testid="changes-summary">
        <span className="changes-count">{plural(standing.length, "file")}</span> <Counts files={standing} />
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
      <Review scope={scope} files={files} onSeen={markSeen} onKept={refresh} />
    </>
  );
}
