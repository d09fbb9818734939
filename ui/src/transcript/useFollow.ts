// Keeps a scrolling list at its end for as long as the reader is there.

import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

const AT_END_PX = 4;
/** How long after a key, a touch or a drag the list may still be moving for it. */
const HANDLED_MS = 1000;

type Follow = { following: boolean; setFollowing: (following: boolean) => void };

export function useFollow(scroller: RefObject<HTMLElement | null>, initially: boolean): Follow {
  const [following, setState] = useState(initially);
  const current = useRef(initially);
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
    if (!element?.firstElementChild) return;
    let last = { top: 0, height: 0 };
    let handledUntil = 0;
    const look = (): void => {
      const [top, height] = [element.scrollTop, element.scrollHeight];
      const atEnd = height - top - element.clientHeight <= AT_END_PX;
      // A list that gets shorter moves itself up, and may have grown again by now.
      const slack = performance.now() < handledUntil ? 0 : element.clientHeight;
      const readerWentUp = top < last.top - slack && height >= last.height;
      if (current.current && !atEnd && readerWentUp) setFollowing(false);
      else if (current.current) element.scrollTop = height;
      else if (atEnd && (top > last.top || height <= element.clientHeight)) setFollowing(true);
      last = { top: element.scrollTop, height };
    };
    const onWheel = (event: WheelEvent): void => {
      if (event.deltaY < 0 && element.scrollTop > 0) setFollowing(false);
    };
    // The next chunk would cut the key's scrolling short before it had moved the list.
    const onKeyDown = ({ key, target }: KeyboardEvent): void => {
      if (target === element && ["PageUp", "ArrowUp", "Home"].includes(key) && element.scrollTop > 0)
        setFollowing(false);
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
    const [resized, listening] = [new ResizeObserver(look), new AbortController()];
    resized.observe(element);
    resized.observe(element.firstElementChild);
    const options = { passive: true, signal: listening.signal };
    element.addEventListener("scroll", look, options);
    element.addEventListener("wheel", onWheel, options);
    element.addEventListener("keydown", onKeyDown, options);
    element.addEventListener("click", onClick, options);
    for (const type of ["mousedown", "keydown", "touchmove"]) element.addEventListener(type, onHandled, options);
    window.addEventListener("mouseup", onRelease, options);
    return () => {
      resized.disconnect();
      listening.abort();
    };
  }, [scroller, setFollowing]);

  return { following, setFollowing };
}
