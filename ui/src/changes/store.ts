// Which changes the side panel shows, and how.

import { create } from "zustand";
import { keepInLayout } from "../preferences/layout";
import { usePanel } from "../workspace/panel";

type ChangesView = {
  /** The entry whose changes were asked for. Without one, the last turn is shown. */
  turn: { threadId: string; entryId: number } | null;
  wholeThread: boolean;
  split: boolean;
  isFinding: boolean;
  /** The user has asked to review, so the changes take the focus once they show. */
  wantsFocus: boolean;
};

export const useChangesView = create<ChangesView>(() => ({
  turn: null,
  wholeThread: true,
  split: false,
  isFinding: false,
  wantsFocus: false,
}));
keepInLayout("changes", useChangesView, ["turn", "wholeThread", "split"]);

export function showChanges(threadId: string, entryId: number): void {
  useChangesView.setState({ turn: { threadId, entryId }, wholeThread: false, wantsFocus: true });
  usePanel.setState({ tab: "changes" });
}
