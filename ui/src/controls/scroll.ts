/**
 * A virtual list hears of a scroll only with the next frame. If a row above changed its height before that, the list
 * would make up for it from the old position, and so undo the jump.
 */
export function jumpTo(list: HTMLElement, top: number): void {
  list.scrollTop = top;
  list.dispatchEvent(new Event("scroll"));
}
