// What can be done right now. The palette lists these, the native menus run them, and their shortcuts work everywhere.

import { useEffect, useEffectEvent } from "react";
import { useShortcut } from "./keys";

export type Action = {
  /** Such as `thread.rename`. The native menus name actions by it. */
  id: string;
  title: string;
  shortcut?: string;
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
export function useAction({ id, title, shortcut }: Omit<Action, "run">, run: (() => unknown) | undefined): void {
  const runLatest = useEffectEvent(() => run?.());
  const isPossible = run !== undefined;
  useShortcut(shortcut ?? "", shortcut ? run : undefined);
  useEffect(() => {
    if (!isPossible) return;
    offered.set(id, { id, title, shortcut, run: () => runLatest() });
    return () => void offered.delete(id);
  }, [id, title, shortcut, isPossible]);
}
