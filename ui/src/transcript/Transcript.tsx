import "./transcript.css";
import { ArrowDown } from "lucide-react";
import { type JSX, type Ref, useEffect, useImperativeHandle, useLayoutEffect, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { useAction } from "../controls/actions";
import { jumpTo } from "../controls/scroll";
import { useFollow } from "../controls/useFollow";
import { type Place, placeIn, setPlace } from "../preferences/layout";
import { FindBar } from "../search/FindBar";
import { seek, stopSeekingIn, useSought } from "../search/sought";
import { useMarks } from "../search/useMarks";
import { useThread, useView } from "../thread/context";
import { EmptyRow, EntryRow } from "./EntryRow";
import { TurnStatus } from "./TurnStatus";
import { useFirstDrawn } from "./useFirstDrawn";
import { unfold } from "./useUnfolded";
import { cardsAround } from "./within";

export type TranscriptHandle = { follow: () => void; show: (entryId: number) => void };

/** The height assumed for a row until it is measured. Only the rows within a folded run are shorter. */
const LEAST_ROW_PX = 28;
const LOOK_AHEAD = 25;
const MOST_FRAMES_TO_GOAL = 30;

export function Transcript({ ref }: { ref: Ref<TranscriptHandle> }): JSX.Element {
  const thread = useThread();
  const total = useView((view) => view.total);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const sought = useSought((state) => (state.sought?.threadId === thread.id ? state.sought : null));
  /** Where to go once that entry has been read, and so has its true height. */
  const [goal, setGoal] = useState<Place | undefined>(() =>
    [sought ? { index: sought.entryId, offset: 0 } : placeIn(thread.id)].find((place) => place && place.index < total),
  );
  const isGoalRead = useView((view) => goal !== undefined && view.entries.has(goal.index));
  const isSeeking = useMarks(scroller, sought);
  const { following, setFollowing } = useFollow(scroller, goal !== undefined || isSeeking);
  const firstDrawn = useFirstDrawn(!goal && !sought);
  useAction({ id: "transcript.latest", title: "Go to the latest" }, following ? undefined : () => setFollowing(true));

  // The rows reach under the scroll bar, so that they line up with the composer. A container query would do that too,
  // but slows every frame of a stream in WebKit.
  useLayoutEffect(() => {
    const { offsetWidth = 0, clientWidth = 0, firstElementChild: rows } = scroller.current ?? {};
    if (rows instanceof HTMLElement) rows.style.marginRight = `${clientWidth - offsetWidth}px`;
  }, []);

  useImperativeHandle(ref, () => ({
    follow() {
      seek(null);
      setFollowing(true);
    },
    show(entryId) {
      const cards = cardsAround(thread.view.getState().entries, entryId);
      for (const card of cards) unfold(thread.id, card);
      setFollowing(false);
      setGoal({ index: cards.at(-1) ?? entryId, offset: 0 });
    },
  }));

  useLayoutEffect(() => {
    if (!sought) return;
    setFollowing(false);
    const isDrawn = scroller.current?.querySelector(`[data-entry-id="${sought.entryId}"]`);
    if (!isDrawn) setGoal({ index: sought.entryId, offset: 0 });
  }, [sought, setFollowing]);

  useEffect(() => () => stopSeekingIn(thread.id), [thread]);

  useLayoutEffect(() => {
    if (!goal) return;
    if (!isGoalRead) return thread.want(goal.index);
    const goTo = (offset: number): void => {
      if (scroller.current) jumpTo(scroller.current, (list.current?.getItemOffset(goal.index) ?? 0) + offset);
    };
    goTo(0);
    // The list measures the entry during the next frame, and a long reply is drawn over several.
    let frames = 0;
    let frame = requestAnimationFrame(function arrive(): void {
      const hasRoom = (list.current?.getItemSize(goal.index) ?? 0) > goal.offset;
      if (++frames < (hasRoom ? 2 : MOST_FRAMES_TO_GOAL)) {
        frame = requestAnimationFrame(arrive);
        return;
      }
      goTo(goal.offset);
      setGoal(undefined);
    });
    return () => cancelAnimationFrame(frame);
  }, [thread, goal, isGoalRead]);

  useLayoutEffect(() => {
    if (!following) return;
    setPlace(thread.id, undefined);
    setGoal(undefined);
  }, [thread, following]);

  function onScroll(offset: number): void {
    if (!list.current || following || goal) return;
    const index = list.current.findItemIndex(offset);
    setPlace(thread.id, { index, offset: offset - list.current.getItemOffset(index) });
    thread.want(index - LOOK_AHEAD);
  }

  return (
    <section className="transcript" aria-label="Transcript">
      <FindBar />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard */}
      <div className="transcript-scroller" ref={scroller} tabIndex={0} data-testid="transcript">
        <div>
          <Virtualizer
            ref={list}
            scrollRef={scroller}
            data={{ length: total }}
            itemSize={LEAST_ROW_PX}
            keepMounted={goal && [goal.index]}
            onScroll={onScroll}
          >
            {(_, index) => (index < firstDrawn ? <EmptyRow key={index} /> : <EntryRow key={index} id={index} />)}
          </Virtualizer>
          <TurnStatus />
        </div>
      </div>
      {!following && (
        <button
          type="button"
          className="latest floating"
          data-testid="jump-to-latest"
          onClick={() => setFollowing(true)}
        >
          <ArrowDown /> Latest
        </button>
      )}
    </section>
  );
}
