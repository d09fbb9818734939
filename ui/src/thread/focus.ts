// The one rule for the focus: it is never left on nothing. When the control that has it goes away, it passes to the
// nearest thing around that control that can take it, or else to the composer.

import { isTouch } from "../backend/platform";

/** These hand the focus back to what opened them. */
const RETURNS_FOCUS = "[role=dialog], [role=menu]";

/** On a touch screen that would bring up the keyboard. */
export function focusComposer(): void {
  if (!isTouch()) document.getElementById("composer")?.focus();
}

export function keepFocus(): void {
  let holder: Element | null = null;
  let around: HTMLElement[] = [];

  // No engine has a dependable event for the removal of the focused element.
  const removals = new MutationObserver(() => {
    if (holder?.isConnected) return;
    removals.disconnect();
    if (document.activeElement !== document.body) return;
    const heir = around.find((element) => element.isConnected && element.hasAttribute("tabindex"));
    if (heir) heir.focus({ preventScroll: true });
    else focusComposer();
  });

  function watch(control: Element | null): void {
    removals.disconnect();
    holder = control;
    around = [];
    if (!control || control.closest(RETURNS_FOCUS)) return;
    for (let parent = control.parentElement; parent; parent = parent.parentElement) {
      around.push(parent);
      removals.observe(parent, { childList: true });
    }
  }

  document.addEventListener("focusin", ({ target }) => watch(target as Element));
  // On macOS a click gives a button no focus. A click on plain text gives the focus up, to select.
  document.addEventListener("pointerdown", ({ target }) => {
    watch((target as Element).closest("button, input, textarea, select, .xterm"));
  });
}
