// The actions in the native menus. The shell reads the same description.

import { IN_BROWSER } from "../backend/platform";
import { type Action, useAction } from "./actions";
import menus from "./menus.json";

/** A browser keeps the menus' keys for these to itself. */
const BROWSER_KEYS: Record<string, string> = {
  "thread.new": "Alt+T",
  "thread.newInWorktree": "Alt+Shift+T",
  "go.next": "Alt+Shift+PageDown",
  "go.previous": "Alt+Shift+PageUp",
};
/** Null is a separator. */
const ITEMS = Object.values<(Omit<Action, "run"> | null)[]>(menus).flat();

function item(id: string): Omit<Action, "run"> {
  const found = ITEMS.find((each) => each?.id === id);
  if (!found) throw new Error(`No menu has the action ${id}.`);
  return IN_BROWSER ? { ...found, shortcut: BROWSER_KEYS[id] ?? found.shortcut } : found;
}

export function shortcutOf(id: string): string {
  return item(id).shortcut ?? "";
}

export function useMenuAction(id: string, run: (() => unknown) | undefined): void {
  useAction(item(id), run);
}

/** As the menus have them, and then the others by title. */
export function inMenuOrder(a: Action, b: Action): number {
  const place = ({ id }: Action): number => [...ITEMS, { id }].findIndex((each) => each?.id === id);
  return place(a) - place(b) || a.title.localeCompare(b.title);
}
