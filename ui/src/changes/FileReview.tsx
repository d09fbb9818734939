// One file's change, to keep, revert or comment on, whole or by hunk.

import { Check, SquareArrowOutUpRight } from "lucide-react";
import { type JSX, startTransition, useEffect, useEffectEvent, useMemo, useState } from "react";
import { type ChangedFile, type Comparison, call, callInParts, type Pick, type Scope } from "../backend";
import { useAction } from "../controls/actions";
import { Banner } from "../controls/Banner";
import { visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { spelled } from "../controls/keys";
import { whileWanted } from "../controls/whileWanted";
import { DiffView } from "../diff/DiffView";
import { changedLine, hunksOf } from "../diff/rows";
import { useThread, useView } from "../thread/context";
import { openPath } from "../workspace/editor";
import { useLineComments } from "./Comments";
import { previewRevert } from "./RevertDialog";
import { useChangesView } from "./store";

const KEEP = "Alt+K";
const REVERT = "Alt+R";

type Props = {
  scope: Scope;
  file: ChangedFile;
  startsAtEnd: boolean;
  onSeen: (id: string) => void;
  onKept: () => void;
  /** The keyboard has gone past the first or the last hunk. */
  onLeave: (step: number) => void;
};

export function FileReview({ scope, file, startsAtEnd, onSeen, onKept, onLeave }: Props): JSX.Element {
  const threadId = useThread().id;
  const { id, path, status, mark, doubt } = file;
  const split = useChangesView((view) => view.split);
  const isIdle = useView((view) => view.state.turn.phase === "idle");
  // The id is kept with the diff, so that an action applies to the diff on screen and not to a newer one.
  const [shown, setShown] = useState<(Comparison & { id: string }) | null>(null);
  const [chosen, setChosen] = useState(startsAtEnd ? Number.POSITIVE_INFINITY : 0);
  const comments = useLineComments(path);
  const markSeen = useEffectEvent(
    () => mark === "unseen" && call("changes_seen", { threadId, id }).then(() => onSeen(id)),
  );

  useEffect(() => {
    return whileWanted(callInParts("changes_compare", { threadId, scope, file: { id, path } }), (comparison) => {
      // Laying out a long diff gets a frame of its own.
      startTransition(() => setShown({ ...comparison, id }));
    });
  }, [threadId, scope, id, path]);

  useEffect(() => {
    if (shown?.id === id) void markSeen();
  }, [shown, id]);

  const diff = status === "reverted" ? null : shown?.diff;
  const hunks = useMemo(() => (diff ? hunksOf(diff) : []), [diff]);
  const count = hunks.length;
  const current = Math.max(0, Math.min(chosen, count - 1));
  const canAct = shown?.id === id && status !== "reverted";
  const isKept = (hunk: number): boolean => mark === "kept" || (shown?.keptHunks.includes(hunk) ?? false);
  const pick = (hunk?: number): Pick => ({ id, path, hunks: hunk === undefined || count === 0 ? undefined : [hunk] });

  function move(step: number): void {
    if (current + step < 0 || current + step >= count) onLeave(step);
    else setChosen(current + step);
  }

  async function keep(hunk?: number): Promise<void> {
    await call("changes_keep", { threadId, scope, files: [pick(hunk)] });
    if (hunk !== undefined) setShown((now) => now && { ...now, keptHunks: [...now.keptHunks, hunk] });
    onKept();
  }

  async function revert(hunk?: number): Promise<void> {
    const [outcome] = await call("changes_revert", { threadId, scope, files: [pick(hunk)] });
    if (outcome?.why) previewRevert({ threadId, scope, purpose: "revert", only: pick(hunk) });
  }

  function commentOnCurrent(): void {
    const hunk = hunks[current];
    const line = hunk && (changedLine(hunk, "added", 0) ?? changedLine(hunk, "removed", 0));
    if (line) comments.begin(line);
  }

  useAction({ id: "changes.next", title: "Next change", shortcut: "Alt+ArrowDown" }, () => move(1));
  useAction({ id: "changes.previous", title: "Previous change", shortcut: "Alt+ArrowUp" }, () => move(-1));
  useAction(
    { id: "changes.keep", title: "Keep this change", shortcut: KEEP },
    canAct ? () => keep(current).then(() => move(1)) : undefined,
  );
  useAction(
    { id: "changes.revert", title: "Revert this change", shortcut: REVERT },
    canAct && isIdle ? () => revert(current) : undefined,
  );
  useAction({ id: "changes.comment", title: "Comment on this change", shortcut: "Alt+C" }, commentOnCurrent);

  const hunkBar = (hunk: number): JSX.Element => (
    <>
      <span className="spacer">
        {hunk + 1} of {count}
      </span>
      {isKept(hunk) ? (
        <span className="row good kept">
          <Check /> Kept
        </span>
      ) : (
        <button
          type="button"
          className="quiet"
          data-testid="keep-hunk"
          title={spelled(KEEP)}
          disabled={!canAct}
          onClick={() => keep(hunk)}
        >
          Keep
        </button>
      )}
      <button
        type="button"
        className="quiet"
        data-testid="revert-hunk"
        title={spelled(REVERT)}
        disabled={!canAct || !isIdle}
        onClick={(event) => event.detail < 2 && revert(hunk)}
      >
        Revert
      </button>
    </>
  );
  const line = hunks[current]?.newStart;
  return (
    <>
      <div className="row changes-bar file-bar">
        <h2 className="clipped mono">{visible(path)}</h2>
        {status !== "deleted" && (
          <IconButton icon={SquareArrowOutUpRight} label="Open in the editor" onClick={() => openPath(path, line)} />
        )}
        <span className="spacer" />
        <button type="button" className="quiet" disabled={!canAct || mark === "kept"} onClick={() => keep()}>
          Keep file
        </button>
        <button type="button" className="quiet" disabled={!canAct || !isIdle} onClick={() => revert()}>
          Revert file
        </button>
      </div>
      <div className="file-notes stack">
        {doubt && <Banner level="warning" text={`This may not be the agent's work. ${doubt}`} />}
        {status === "reverted" && <Banner level="info" text="The file is as it was before." />}
        {canAct && shown.notes.map((note) => <Banner key={note} level="info" text={note} />)}
      </div>
      {diff && (
        <DiffView
          diff={diff}
          split={split}
          fills
          currentHunk={current}
          aboveHunk={hunkBar}
          underLine={comments.under}
          onComment={comments.begin}
        />
      )}
    </>
  );
}
