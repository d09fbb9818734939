import type { FileDiff } from "../backend";
import { useAction } from "../controls/actions";
import { changedLine, type DiffLine, hunksOf } from "../diff/rows";
import { isUnread, type Outline, type Stop } from "./outline";
import { KEEP, REVERT, type VerdictsOn } from "./verdicts";

/** A key that was meant for a text box must change no file and no mark. */
const AMONG_CHANGES = ".panel :not(input, textarea)";

type Review = {
  outline: Outline;
  current: Stop | undefined;
  goTo: (goal: Stop | { path: string }) => void;
  verdictsOn: VerdictsOn;
  onComment: (diff: FileDiff, line: DiffLine) => void;
  onFind: () => void;
  /** Puts the focus among the changes. */
  enter: () => void;
};

/** The review from the keyboard and the palette. */
export function useKeys({ outline, current, goTo, verdictsOn, onComment, onFind, enter }: Review): void {
  const part = outline.partOf(current?.path);
  // A folded file shows no change to act on.
  const { keep, revert } = part && !part.isFolded ? verdictsOn(part) : {};

  function move(step: 1 | -1): void {
    enter();
    // An unread file's hunks would be passed over.
    const next = current && part && !isUnread(part) && outline.beside(current, step);
    if (next) goTo(next);
  }

  function moveFile(step: 1 | -1): void {
    enter();
    const next = part && outline.parts[outline.indexAt(part.start) + step];
    if (next) goTo({ path: next.file.path });
  }

  function comment(): void {
    const diff = part?.rows && part.compared?.diff;
    const hunk = current && diff && hunksOf(diff)[current.hunk];
    const line = hunk && (changedLine(hunk, "added", 0) ?? changedLine(hunk, "removed", 0));
    if (line) onComment(diff, line);
  }

  useAction({ id: "changes.next", title: "Next change", shortcut: "Alt+ArrowDown" }, () => move(1));
  useAction({ id: "changes.previous", title: "Previous change", shortcut: "Alt+ArrowUp" }, () => move(-1));
  useAction({ id: "changes.nextFile", title: "Next changed file", shortcut: "Alt+Shift+ArrowDown" }, () => moveFile(1));
  useAction({ id: "changes.previousFile", title: "Previous changed file", shortcut: "Alt+Shift+ArrowUp" }, () =>
    moveFile(-1),
  );
  useAction(
    { id: "changes.keep", title: "Keep this change", shortcut: KEEP, focusOn: AMONG_CHANGES },
    keep && (() => keep(current?.hunk).then(() => move(1))),
  );
  useAction(
    { id: "changes.revert", title: "Revert this change", shortcut: REVERT, focusOn: AMONG_CHANGES },
    revert && (() => revert(current?.hunk)),
  );
  useAction({ id: "changes.comment", title: "Comment on this change", shortcut: "Alt+C" }, comment);
  useAction({ id: "changes.find", title: "Find in the changes" }, onFind);
}
