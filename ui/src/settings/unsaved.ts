import { useEffect } from "react";
import { ask } from "../controls/Question";

let unsavedForms = 0;

/** Marks the form that calls it as holding unsaved changes. */
export function useUnsaved(isDirty: boolean): void {
  useEffect(() => {
    if (!isDirty) return;
    unsavedForms++;
    return () => void unsavedForms--;
  }, [isDirty]);
}

/** Leaves the forms on screen, after asking if that would lose something. */
export function leave(go: () => void): void {
  if (unsavedForms === 0) go();
  else ask({ title: "Discard your changes?", action: "Discard", danger: true, run: async () => go() });
}
