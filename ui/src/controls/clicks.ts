const CONTROL = "button, a, [role=option], [role^=menuitem]";

/**
 * The first click of a double click can put another control under the pointer, as Send puts Stop there.
 * The second click then does nothing.
 */
export function guardDoubleClicks(): void {
  let first: Element | null = null;
  function onClick(event: MouseEvent): void {
    const control = (event.target as Element).closest(CONTROL);
    if (event.detail === 1) first = control;
    if (event.detail < 2 || !first || !control || control === first) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  window.addEventListener("click", onClick, true);
}
