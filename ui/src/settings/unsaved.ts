import { useEffect } from "react";
import { ask } from "../controls/Question";
import { useSettings } from "./store";

/** Marks the form that calls it as holding unsaved changes. */
export function useUnsaved(isDirty: boolean): void {
  useEffect(() => {
    if (!isDirty) return;
    useSettings.setState({ isDirty });
    return () => useSettings.setState({ isDirty: false });
  }, [isDirty]);
}

/** Leaves the form on screen, after asking if that would lose something. */
export function leave(go: () => void): void {
  if (!useSettings.getState().isDirty) go();
  else ask({ title: "Discard your changes?", action: "Discard", danger: true, run: async () => go() });
}
