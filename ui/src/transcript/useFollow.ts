// Keeps a scrolling list at its end for as long as the reader is there.

import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

const AT_END_PX = 4;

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
    const look = (): void => {
      const [top, height] = [element.scrollTop, element.scrollHeight];
      const atEnd = height - top - element.clientHeight <= AT_END_PX;
      // The list moves itself up only when it gets shorter.
      const readerWentUp = top < last.top && height >= last.height;
      if (current.current && !atEnd && readerWentUp) setFollowing(false);
      else if (current.current) element.scrollTop = height;
      else if (atEnd && (top > last.top || height <= element.clientHeight)) setFollowing(true);
      last = { top: element.scrollTop, height };
    };
    const onWheel = (event: WheelEvent): void => {
      if (event.deltaY < 0 && element.scrollTop > 0) setFollowing(false);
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
    element.addEventListener("click", onClick, options);
    return () => {
      resized.disconnect();
      listening.abort();
    };
  }, [scroller, setFollowing]);

  return { following, setFollowing };
}
