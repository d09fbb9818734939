import { type RefObject, useLayoutEffect, useState } from "react";

const AT_END_PX = 3;
const LEGIBLE_PX = 16;
/** A page keeps a little of the one before in view. */
const PAGE_SHARE = 0.8;

type Overflow = {
  hasMore: boolean;
  hasShownEnd: boolean;
  /** Each diff has been shown as far as its last hunk. */
  hasShownChanges: boolean;
  pageDown: () => void;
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
    const look = (): void => {
      setHasMore([element, ...longDiffsIn(element)].some(canScroll));
      if (!canScroll(element)) setEnded(content);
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

  return { hasMore, hasShownEnd: ended === content, hasShownChanges: changesShown === content, pageDown };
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
  const top = diff.querySelector("[data-last-change]")?.getBoundingClientRect().top ?? Infinity;
  return top + LEGIBLE_PX <= Math.min(bottomOf(diff), bottomOf(box));
}
