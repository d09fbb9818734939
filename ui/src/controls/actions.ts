// What can be done right now. The palette lists these, and the native menus and their shortcuts run them.

import { useEffect, useEffectEvent } from "react";
import { useShortcut } from "./keys";

export type Action = {
  /** Such as `thread.rename`. The native menus name actions by it. */
  id: string;
  title: string;
  shortcut?: string;
  /** A selector for what must have the focus for the shortcut to work. Without one, it works anywhere. */
  focusOn?: string;
  run: () => unknown;
};

const offered = new Map<string, Action>();

export function currentActions(): Action[] {
  return [...offered.values()];
}

export function runAction(id: string): void {
  offered.get(id)?.run();
}

/** Offers an action for as long as the component is mounted and `run` is given. */
export function useAction(
  { id, title, shortcut, focusOn }: Omit<Action, "run">,
  run: (() => unknown) | undefined,
): void {
  const runLatest = useEffectEvent(() => run?.());
  const isPossible = run !== undefined;
  useShortcut(shortcut ?? "", shortcut ? run : undefined, focusOn);
  useEffect(() => {
    if (!isPossible) return;
    offered.set(id, { id, title, shortcut, run: () => runLatest() });
    return () => void offered.delete(id);
  }, [id, title, shortcut, isPossible]);
}
