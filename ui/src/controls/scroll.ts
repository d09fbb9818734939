// Scrolls a virtual list. Its own `scrollToIndex` goes on for a while, and undoes what the reader scrolls meanwhile.

import type { VirtualizerHandle } from "virtua";

/**
 * A virtual list hears of a scroll only with the next frame. If a row above changed its height before that, the list
 * would make up for it from the old position, and so undo the jump.
 */
export function jumpTo(list: HTMLElement, top: number): void {
  // WebKit would cut off the fraction.
  list.scrollTop = Math.round(top);
  list.dispatchEvent(new Event("scroll"));
}

/** Scrolls as little as brings the row into view. */
export function reveal(scroller: HTMLElement, list: VirtualizerHandle, index: number): void {
  function jump(): boolean {
    const top = list.getItemOffset(index);
    const least = top + list.getItemSize(index) - scroller.clientHeight;
    const nearest = Math.min(top, Math.max(least, scroller.scrollTop));
    const isOutside = nearest !== scroller.scrollTop;
    if (isOutside) jumpTo(scroller, nearest);
    return isOutside;
  }
  if (!jump()) return;
  // The rows that have come into view are measured in the next frame, and may be higher than was guessed.
  const landed = scroller.scrollTop;
  const isLeftAlone = (): boolean => Math.abs(scroller.scrollTop - landed) < scroller.clientHeight / 4;
  requestAnimationFrame(() => requestAnimationFrame(() => scroller.isConnected && isLeftAlone() && jump()));
}
