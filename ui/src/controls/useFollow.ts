// Keeps a scrolling list at its end for as long as the reader is there.

import { type RefObject, useCallback, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { jumpTo } from "./scroll";

const AT_END_PX = 4;
/** The smallest scroll that has an effect at every zoom. */
const STEP_PX = 2;
/** How long after a key, a touch or a drag the list may still be moving for it. */
const HANDLED_MS = 1000;

type Follow = { following: boolean; setFollowing: (following: boolean) => void };

/** While `isSeeking`, the list is on its way to a place, and may pass its end because rows are not yet measured. */
export function useFollow(scroller: RefObject<HTMLElement | null>, isSeeking: boolean): Follow {
  const [following, setState] = useState(!isSeeking);
  const current = useRef(!isSeeking);
  const mayResume = useEffectEvent(() => !isSeeking);
  const setFollowing = useCallback(
    (value: boolean): void => {
      current.current = value;
      setState(value);
      if (value) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
    },
    [scroller],
  );

  useLayoutEffect(() => {
    const element = scroller.current;
    const content = element?.firstElementChild;
    const rows = content?.firstElementChild;
    if (!element || !content || !rows) return;
    let last = { top: 0, height: 0, room: 0 };
    let handledUntil = 0;
    const look = (): void => {
      const top = element.scrollTop;
      const height = element.scrollHeight;
      const room = element.clientHeight;
      const atEnd = height - top - room <= AT_END_PX;
      // The list scrolls up by itself when it gets more room, and when a row shrinks, even if another grows at once.
      // So a move without recent input, as a screen reader makes, counts only if it is long and no size has changed.
      const readerWentUp =
        room === last.room &&
        (performance.now() < handledUntil
          ? top < last.top && height >= last.height
          : top < last.top - room && height === last.height);
      // The virtual list holds a reader who scrolls down at the end of a growing row, just short of the very end.
      // That counts as reaching the end.
      const isCarried = (): boolean =>
        height > last.height && rows.getBoundingClientRect().bottom <= element.getBoundingClientRect().bottom;
      if (current.current && !atEnd && readerWentUp) setFollowing(false);
      else if (current.current) element.scrollTop = height;
      else if (mayResume() && (top > last.top ? atEnd || isCarried() : height <= room)) setFollowing(true);
      last = { top: element.scrollTop, height, room };
    };
    // After scrolling down, the virtual list sticks to the end of a growing row, and would undo a scroll up.
    // Two steps up release it: it mistakes the first for the result of its own last scroll.
    const letGo = (): void => {
      if (!current.current || element.scrollTop <= 0) return;
      setFollowing(false);
      last.top = element.scrollTop;
      for (const step of [STEP_PX, STEP_PX]) jumpTo(element, element.scrollTop - step);
    };
    const onWheel = (event: WheelEvent): void => {
      if (event.deltaY < 0) letGo();
    };
    const onKeyDown = (event: KeyboardEvent): void => {
      const { key, shiftKey, target } = event;
      if (key === "Tab") handledUntil = performance.now() + HANDLED_MS;
      const isShortcut = event.altKey || (key === "PageUp" && (event.ctrlKey || event.metaKey));
      if (isShortcut || (target as Element).closest("input, textarea")) return;
      if (["PageUp", "ArrowUp", "Home"].includes(key) || (key === " " && shiftKey && target === element)) letGo();
      // The webview would scroll to where the end is now, and fall short if the list grows meanwhile.
      if (key === "End" && target === element) {
        event.preventDefault();
        setFollowing(true);
      }
    };
    const onHandled = ({ type, target }: Event): void => {
      if (type === "mousedown" && (target as Element).closest("button")) return;
      handledUntil = type === "mousedown" ? Infinity : performance.now() + HANDLED_MS;
    };
    const onRelease = (): void => {
      handledUntil = Math.min(handledUntil, performance.now() + HANDLED_MS);
    };
    // What the reader unfolds must stay under the pointer.
    const onClick = (event: MouseEvent): void => {
      if ((event.target as Element).closest("[aria-expanded=false]:not([aria-haspopup])")) setFollowing(false);
    };
    const resized = new ResizeObserver(look);
    const listening = new AbortController();
    resized.observe(element);
    resized.observe(content);
    const options = { passive: true, signal: listening.signal };
    element.addEventListener("scroll", look, options);
    element.addEventListener("wheel", onWheel, options);
    element.addEventListener("keydown", onKeyDown, { ...options, passive: false });
    element.addEventListener("click", onClick, options);
    for (const type of ["mousedown", "touchmove"]) element.addEventListener(type, onHandled, options);
    window.addEventListener("mouseup", onRelease, options);
    return () => {
      resized.disconnect();
      listening.abort();
    };
  }, [scroller, setFollowing]);

  return { following, setFollowing };
}
