import { useState } from "react";
import { useThread } from "../thread/context";

/** Kept outside the rows, which are unmounted when they leave the view. */
const chosen = new Map<string, boolean>();

export function useUnfolded(entryId: number, byDefault: boolean): [boolean, () => void] {
  const key = `${useThread().id}/${entryId}`;
  const [choice, setChoice] = useState(chosen.get(key));
  const unfolded = choice ?? byDefault;
  function toggle(): void {
    chosen.set(key, !unfolded);
    setChoice(!unfolded);
  }
  return [unfolded, toggle];
}
