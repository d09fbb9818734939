// Which changes the side panel shows, and how.

import { create } from "zustand";
import type { Scope } from "../backend";
import { keepInLayout } from "../preferences/layout";
import { usePanel } from "../workspace/panel";

type ChangesView = {
  /** The entry whose changes were asked for. Without one, the last turn is shown. */
  turn: { threadId: string; entryId: number } | null;
  wholeThread: boolean;
  /** What git has to show, which goes before the thread's own changes. */
  ofGit: "uncommitted" | "branch" | "remote" | null;
  split: boolean;
  isFinding: boolean;
  /** The user has asked to review, so the changes take the focus once they show. */
  wantsFocus: boolean;
};

export const useChangesView = create<ChangesView>(() => ({
  turn: null,
  wholeThread: true,
  ofGit: null,
  split: false,
  isFinding: false,
  wantsFocus: false,
}));
keepInLayout("changes", useChangesView, ["turn", "wholeThread", "split"]);

export function showChanges(threadId: string, entryId: number): void {
  useChangesView.setState({ turn: { threadId, entryId }, wholeThread: false, ofGit: null, wantsFocus: true });
  usePanel.setState({ tab: "changes" });
}

export function isOfGit({ type }: Scope): boolean {
  return type === "uncommitted" || type === "branch" || type === "remote";
}
