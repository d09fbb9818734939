import { useStore } from "zustand";
import { useThread } from "./context";

/**
 * As `useState`, for what the user types: it outlasts the component, the page and the process. `name` is unique within
 * the thread, such as `reason/<decision id>`. Call `forget` once the value is sent, or the user has cancelled it.
 */
export function useUnsent<Value>(
  name: string,
  initial: Value,
): [value: Value, keep: (value: Value) => void, forget: () => void] {
  const { unsent } = useThread();
  const kept = useStore(unsent.store, (all) => all[name]) as Value | undefined;
  return [kept ?? initial, (value) => unsent.keep(name, value), () => unsent.keep(name, undefined)];
}
