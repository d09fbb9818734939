import { useEffect, useEffectEvent } from "react";

const IS_MAC = navigator.platform.startsWith("Mac");
const IME_KEY_CODE = 229;
const AFTER_COMPOSITION_MS = 200;

let composedAt = Number.NEGATIVE_INFINITY;
document.addEventListener("compositionend", (event) => (composedAt = event.timeStamp), true);

// One guard for every input: a key that belongs to the input method reaches no handler and submits no form.
// WebKit sends the Enter that confirms a candidate after `compositionend`, and an ordinary Enter can have
// the same key code, so the time since then tells them apart.
window.addEventListener(
  "keydown",
  (event) => {
    const confirms = event.keyCode === IME_KEY_CODE && event.timeStamp - composedAt < AFTER_COMPOSITION_MS;
    composedAt = Number.NEGATIVE_INFINITY;
    if (event.isComposing || confirms) event.stopImmediatePropagation();
    if (confirms && event.key === "Enter") event.preventDefault();
  },
  true,
);

/** `shortcut` is such as "Mod+Shift+N", where Mod is Command on macOS and Control elsewhere. */
export function matches(event: KeyboardEvent, shortcut: string): boolean {
  const parts = shortcut.split("+");
  const key = parts.at(-1)?.replace("Plus", "+") ?? "";
  // With Option held, macOS reports another character.
  const isKey = event.key.toLowerCase() === key.toLowerCase() || (event.altKey && event.code === `Key${key}`);
  return (
    isKey &&
    (IS_MAC ? event.metaKey : event.ctrlKey) === parts.includes("Mod") &&
    event.altKey === parts.includes("Alt") &&
    event.shiftKey === parts.includes("Shift")
  );
}

export function spelled(keys: string): string {
  const shortcut = keys.replace("ArrowUp", "↑").replace("ArrowDown", "↓");
  if (!IS_MAC) return shortcut.replace("Mod", "Ctrl").replace("PageUp", "PgUp").replace("PageDown", "PgDn");
  return shortcut.replace("Mod", "⌘").replace("Alt", "⌥").replace("Shift", "⇧").replaceAll("+", "");
}

export function hasDialog(): boolean {
  return document.querySelector("[role=dialog]") !== null;
}

/**
 * A shortcut for as long as the component is mounted. It does nothing while a dialog is open, or while the focus is on
 * something that does not match the selector `focusOn`.
 */
export function useShortcut(shortcut: string, run: (() => unknown) | undefined, focusOn?: string): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!run || event.repeat || event.defaultPrevented || !matches(event, shortcut)) return;
    if (hasDialog() || (focusOn && !document.activeElement?.matches(focusOn))) return;
    event.preventDefault();
    run();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}
