import { create } from "zustand";
import { usePassingState } from "../controls/passing";
import { useThread } from "../thread/context";

/** Kept outside the rows, which are unmounted when they leave the view. */
const useChoices = create<Record<string, boolean>>(() => ({}));

/** `part` is an entry's id, or the name of something else in the thread that folds. */
export function useUnfolded(part: number | string, byDefault: boolean): [boolean, () => void] {
  const key = `${useThread().id}/${part}`;
  const unfolded = useChoices((choices) => choices[key]) ?? byDefault;
  usePassingState(unfolded !== byDefault);
  return [unfolded, () => useChoices.setState({ [key]: !unfolded })];
}

export function unfold(threadId: string, entryId: number): void {
  useChoices.setState({ [`${threadId}/${entryId}`]: true });
}

/** Whether the reader has unfolded one of these entries. */
export function useAnyUnfolded(entryIds: number[]): boolean {
  const threadId = useThread().id;
  return useChoices((choices) => entryIds.some((id) => choices[`${threadId}/${id}`]));
}
