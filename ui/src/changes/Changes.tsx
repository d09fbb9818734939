// What a turn, or the whole thread, changed on disk.

import "./changes.css";
import { Columns2 } from "lucide-react";
import { type JSX, useEffect, useMemo, useState } from "react";
import { type ChangedFile, call, messageOf, type Scope } from "../backend";
import { useAction } from "../controls/actions";
import { Banner } from "../controls/Banner";
import { plural } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { whileWanted } from "../controls/whileWanted";
import { Counts } from "../diff/Counts";
import { useThread, useView } from "../thread/context";
import { FileList } from "./FileList";
import { FileReview } from "./FileReview";
import { previewRevert } from "./RevertDialog";
import { useChangesView } from "./store";

export function Changes(): JSX.Element {
  const threadId = useThread().id;
  const { turn, wholeThread, split } = useChangesView();
  const lastTurn = useView(({ entries }) => {
    let last = -1;
    for (const { id, kind } of entries.values()) if (kind === "changes") last = Math.max(last, id);
    return last;
  });
  const entryId = turn?.threadId === threadId ? turn.entryId : lastTurn;
  const isWhole = wholeThread || entryId < 0;
  const scope = useMemo(
    (): Scope => (isWhole ? { type: "since", entryId: 0 } : { type: "entry", entryId }),
    [isWhole, entryId],
  );
  return (
    <>
      <div className="row changes-bar">
        <button
          type="button"
          className="quiet"
          aria-pressed={!isWhole}
          disabled={entryId < 0}
          onClick={() => useChangesView.setState({ wholeThread: false })}
        >
          {entryId === lastTurn ? "Last turn" : "Chosen turn"}
        </button>
        <button
          type="button"
          className="quiet"
          aria-pressed={isWhole}
          onClick={() => useChangesView.setState({ wholeThread: true, turn: null })}
        >
          Whole thread
        </button>
        <span className="spacer" />
        <IconButton
          icon={Columns2}
          label="Side by side"
          aria-pressed={split}
          onClick={() => useChangesView.setState({ split: !split })}
        />
      </div>
      <Files key={JSON.stringify(scope)} scope={scope} />
    </>
  );
}

function Files({ scope }: { scope: Scope }): JSX.Element | null {
  const threadId = useThread().id;
  const isIdle = useView((view) => view.state.turn.phase === "idle");
  // Every change adds an entry while the thread is idle, so the count of entries says when to list again.
  const version = useView((view) => (view.state.turn.phase === "idle" ? view.total : -1));
  const [listed, setListed] = useState<ChangedFile[] | null>(null);
  // Kept apart, because a list requested before a file was seen would mark it as unseen again.
  const [seenIds, setSeenIds] = useState<string[]>([]);
  const files = useMemo(
    () =>
      listed?.map(
        (each): ChangedFile => (each.mark === "unseen" && seenIds.includes(each.id) ? { ...each, mark: "seen" } : each),
      ),
    [listed, seenIds],
  );
  const [error, setError] = useState<string | null>(null);
  const [marks, setMarks] = useState(0);
  const [place, setPlace] = useState({ path: "", atEnd: false });

  useEffect(() => {
    function show(fresh: ChangedFile[]): void {
      setListed(fresh);
      setError(null);
    }
    return whileWanted(call("changes_list", { threadId, scope }), show, (failure) => setError(messageOf(failure)));
  }, [threadId, scope, version, marks]);

  const index = Math.max(0, files?.findIndex(({ path }) => path === place.path) ?? 0);
  const file = files?.[index];
  function move(step: number, atEnd = false): void {
    const next = files?.[index + step];
    if (next) setPlace({ path: next.path, atEnd });
  }
  useAction({ id: "changes.nextFile", title: "Next changed file", shortcut: "Alt+Shift+ArrowDown" }, () => move(1));
  useAction({ id: "changes.previousFile", title: "Previous changed file", shortcut: "Alt+Shift+ArrowUp" }, () =>
    move(-1),
  );

  if (error) return <Banner level="error" text={error} />;
  if (!files) return null;
  if (!file) {
    return (
      <div className="empty">
        <h2>No changes</h2>
        <p>Whatever the agent changes in this folder, by any means, shows here when its turn ends.</p>
      </div>
    );
  }
  const standing = files.filter(({ status }) => status !== "reverted");
  const unseen = standing.filter(({ mark }) => mark === "unseen").length;
  const refresh = (): void => setMarks((count) => count + 1);
  const seen = (id: string): void => setSeenIds((ids) => [...ids, id]);
  return (
    <>
      <div className="row changes-bar" data-testid="changes-summary">
        <span className="changes-count">{plural(standing.length, "file")}</span> <Counts files={standing} />
        {unseen > 0 && <span className="muted small clipped">{unseen} not yet seen</span>}
        <span className="spacer" />
        <button
          type="button"
          className="quiet"
          disabled={standing.every(({ mark }) => mark === "kept")}
          onClick={() => call("changes_keep", { threadId, scope, files: standing }).then(refresh)}
        >
          Keep all
        </button>
        <button
          type="button"
          className="quiet"
          disabled={!isIdle || standing.length === 0}
          onClick={() => previewRevert({ threadId, scope, purpose: "revert" })}
        >
          Revert all…
        </button>
      </div>
      <FileList files={files} current={index} onPick={(path) => setPlace({ path, atEnd: false })} />
      <FileReview
        key={file.path}
        scope={scope}
        file={file}
        startsAtEnd={place.atEnd}
        onSeen={seen}
        onKept={refresh}
        onLeave={(step) => move(step, step < 0)}
      />
    </>
  );
}
