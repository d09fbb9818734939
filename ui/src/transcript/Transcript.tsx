import "./transcript.css";
import { ArrowDown } from "lucide-react";
import { type JSX, type Ref, useImperativeHandle, useLayoutEffect, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { useThread, useView } from "../thread/context";
import { EntryRow } from "./EntryRow";
import { TurnStatus } from "./TurnStatus";
import { useFollow } from "./useFollow";

export type TranscriptHandle = { follow: () => void; show: (entryId: number) => void };

/** No row is shorter, so measuring one never pulls the view up. */
const LEAST_ROW_PX = 28;
const LOOK_AHEAD = 25;

/** Where the reader left each thread that was not at its end. */
const places = new Map<string, { index: number; offset: number }>();

export function Transcript({ ref }: { ref: Ref<TranscriptHandle> }): JSX.Element {
  const thread = useThread();
  const total = useView((view) => view.total);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { following, setFollowing } = useFollow(scroller, !places.has(thread.id));

  useImperativeHandle(ref, () => ({
    follow: () => setFollowing(true),
    show(entryId) {
      setFollowing(false);
      list.current?.scrollToIndex(entryId, { align: "start" });
    },
  }));

  useLayoutEffect(() => {
    const place = places.get(thread.id);
    if (place) list.current?.scrollToIndex(place.index, { offset: place.offset });
  }, [thread]);

  useLayoutEffect(() => {
    if (following) places.delete(thread.id);
  }, [thread, following]);

  function onScroll(offset: number): void {
    if (!list.current || following) return;
    const index = list.current.findItemIndex(offset);
    places.set(thread.id, { index, offset: offset - list.current.getItemOffset(index) });
    thread.want(index - LOOK_AHEAD);
  }

  return (
    <section className="transcript" aria-label="Transcript">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard */}
      <div className="transcript-scroller" ref={scroller} tabIndex={0} data-testid="transcript">
        <div>
          <Virtualizer
            ref={list}
            scrollRef={scroller}
            data={{ length: total }}
            itemSize={LEAST_ROW_PX}
            onScroll={onScroll}
          >
            {(_, index) => <EntryRow key={index} id={index} />}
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
