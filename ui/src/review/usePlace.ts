// Which files are in view, and which change the keys act on. That one is always in view.

import { useCallback, useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import type { Match } from "./matches";
import { isUnread, type Outline, type Stop } from "./outline";
import { useScroll } from "./useScroll";

/** The title that stays at the top covers about this many rows. */
const COVERED_ROWS = 2;
const ROWS_ABOVE_GOAL = 5;
const ROWS_BELOW_GOAL = 6;

type Goal = { path: string; hunk?: number; rowInFile?: number };

type Place = Pick<ReturnType<typeof useScroll>, "scroller" | "list" | "lag"> & {
  /** Indexes of the outline's parts. */
  firstInView: number;
  lastInView: number;
  current: Stop | undefined;
  goTo: (goal: Stop | Match | { path: string }) => void;
  onScroll: () => void;
};

export function usePlace(outline: Outline): Place {
  const { scroller, list, lag, look, putAtTop } = useScroll(outline);
  const [firstInView, setFirstInView] = useState(0);
  const [lastInView, setLastInView] = useState(0);
  const [chosen, setChosen] = useState<Stop>();
  const [goal, setGoal] = useState<Goal>();
  const current = outline.settle(chosen);

  function onScroll(): void {
    const { first, last } = look();
    setFirstInView(outline.indexAt(first));
    setLastInView(outline.indexAt(last));
    if (goal || !current) return;
    const row = outline.rowOf(current);
    if (row >= first && row <= last) return;
    const stop = outline.stopAt(first + COVERED_ROWS);
    if (stop?.path !== current.path || stop.hunk !== current.hunk) setChosen(stop);
  }

  // Rows come and go without a scroll, and are measured in the frame after.
  const lookAgain = useEffectEvent(onScroll);
  useEffect(() => {
    let frame = requestAnimationFrame(() => {
      frame = requestAnimationFrame(() => lookAgain());
    });
    return () => cancelAnimationFrame(frame);
  }, [outline, goal]);

  useLayoutEffect(() => {
    if (!goal) return;
    const part = outline.partOf(goal.path);
    if (!part) return setGoal(undefined);
    const { path, hunk, rowInFile } = goal;
    const row = hunk === undefined ? part.start + (rowInFile ?? 0) : outline.rowOf({ path, hunk });
    const { first, last } = look();
    const isInView = row >= first + COVERED_ROWS && row + ROWS_BELOW_GOAL <= last;
    if (row === part.start && hunk === undefined) putAtTop(row);
    else if (!isInView) putAtTop(Math.max(part.start, row - ROWS_ABOVE_GOAL));
    if (rowInFile !== undefined) setChosen(outline.stopAt(row));
    if (!isUnread(part)) setGoal(undefined);
  }, [goal, outline]);

  const goTo = useCallback((next: Goal): void => {
    setChosen({ path: next.path, hunk: next.hunk ?? 0 });
    setGoal({ ...next });
  }, []);

  return { scroller, list, lag, firstInView, lastInView, current, goTo, onScroll };
}
