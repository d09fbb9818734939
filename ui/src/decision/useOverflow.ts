import { type RefObject, useLayoutEffect, useState } from "react";
import { jumpTo } from "../controls/scroll";

const AT_END_PX = 3;
/** A page keeps a little of the one before in view. */
const PAGE_SHARE = 0.8;
const MEASURING_FRAMES = 8;

type Overflow = {
  hasMore: boolean;
  hasShownEnd: boolean;
  /** Each diff has been shown as far as its last changed line. */
  hasShownChanges: boolean;
  pageDown: () => void;
  /** Goes to the end of the first long diff that has more, or else of the box. */
  skipToEnd: () => void;
};

/** How far a box that scrolls has shown this `content`, which lies in its one child. A long diff scrolls within it. */
export function useOverflow(box: RefObject<HTMLElement | null>, content: string): Overflow {
  const [hasMore, setHasMore] = useState(false);
  const [ended, setEnded] = useState<string | null>(null);
  const [changesShown, setChangesShown] = useState<string | null>(null);
  useLayoutEffect(() => {
    const element = box.current;
    if (!element?.firstElementChild) return;
    const shown = new Set<Element>();
    // A long text is drawn over several frames, and the end of its first part is not its end.
    let lengthAtEnd = -1;
    const look = (): void => {
      setHasMore([element, ...longDiffsIn(element)].some(canScroll));
      const { length } = element.textContent;
      if (!canScroll(element)) lengthAtEnd = Math.max(lengthAtEnd, length);
      setEnded(length <= lengthAtEnd ? content : null);
      const diffs = [...element.querySelectorAll("[data-has-changes=true]")];
      for (const diff of diffs) if (showsLastChange(diff, element)) shown.add(diff);
      setChangesShown(diffs.every((diff) => shown.has(diff)) ? content : null);
    };
    const resized = new ResizeObserver(look);
    resized.observe(element);
    resized.observe(element.firstElementChild);
    const redrawn = new MutationObserver(look);
    redrawn.observe(element, { subtree: true, childList: true });
    element.addEventListener("scroll", look, { passive: true, capture: true });
    return () => {
      resized.disconnect();
      redrawn.disconnect();
      element.removeEventListener("scroll", look, { capture: true });
    };
  }, [box, content]);

  function pageDown(): void {
    const outer = box.current;
    if (!outer) return;
    const inner = longDiffsIn(outer).find(canScroll);
    const hidden = inner ? bottomOf(inner) - bottomOf(outer) : Infinity;
    const page = Math.min(outer.clientHeight, inner?.clientHeight ?? Infinity) * PAGE_SHARE;
    if (hidden > AT_END_PX) outer.scrollBy({ top: Math.min(page, hidden) });
    else inner?.scrollBy({ top: page });
  }

  function skipToEnd(): void {
    const outer = box.current;
    if (!outer) return;
    const inner = longDiffsIn(outer).find(canScroll) as HTMLElement | undefined;
    // Lines that wrap turn out higher than was guessed, which moves the end.
    const go = (framesLeft: number): void => {
      if (inner) jumpTo(inner, inner.scrollHeight);
      outer.scrollBy({ top: inner ? bottomOf(inner) - bottomOf(outer) : outer.scrollHeight });
      if (inner && framesLeft > 0) requestAnimationFrame(() => go(framesLeft - 1));
    };
    go(MEASURING_FRAMES);
  }

  return { hasMore, hasShownEnd: ended === content, hasShownChanges: changesShown === content, pageDown, skipToEnd };
}

function longDiffsIn(box: Element): Element[] {
  return [...box.querySelectorAll(".diff-scroller")];
}

function canScroll({ scrollHeight, scrollTop, clientHeight }: Element): boolean {
  return scrollHeight - scrollTop - clientHeight > AT_END_PX;
}

function bottomOf(element: Element): number {
  return element.getBoundingClientRect().bottom;
}

function showsLastChange(diff: Element, box: Element): boolean {
  const row = diff.querySelector("[data-last-change]");
  return row !== null && bottomOf(row) - AT_END_PX <= Math.min(bottomOf(diff), bottomOf(box));
}
