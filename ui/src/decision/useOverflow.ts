import { type RefObject, useLayoutEffect, useState } from "react";

const AT_END_PX = 3;
/** A page keeps a little of the one before in view. */
const PAGE_SHARE = 0.8;

type Overflow = { hasMore: boolean; hasShownEnd: boolean; pageDown: () => void };

/** How far a box that scrolls has shown this `content`, which lies in its one child. */
export function useOverflow(box: RefObject<HTMLElement | null>, content: string): Overflow {
  const [hasMore, setHasMore] = useState(false);
  const [ended, setEnded] = useState<string | null>(null);
  useLayoutEffect(() => {
    const element = box.current;
    if (!element?.firstElementChild) return;
    const look = (): void => {
      const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight <= AT_END_PX;
      setHasMore(!isAtEnd);
      if (isAtEnd) setEnded(content);
    };
    const resized = new ResizeObserver(look);
    resized.observe(element);
    resized.observe(element.firstElementChild);
    element.addEventListener("scroll", look, { passive: true });
    return () => {
      resized.disconnect();
      element.removeEventListener("scroll", look);
    };
  }, [box, content]);
  const pageDown = (): void => box.current?.scrollBy({ top: box.current.clientHeight * PAGE_SHARE });
  return { hasMore, hasShownEnd: ended === content, pageDown };
}
