import { create } from "zustand";

export const CHANGES_KEY = "Mod+D";

export type Tab = "changes" | "terminals" | "log";

type Panel = {
  tab: Tab | null;
  /** The entry whose changes were asked for. Without one, the last turn stands in. */
  turn: { threadId: string; entryId: number } | null;
  wholeThread: boolean;
  split: boolean;
  wide: boolean;
};

export const usePanel = create<Panel>(() => ({ tab: null, turn: null, wholeThread: true, split: false, wide: false }));

export function toggleTab(tab: Tab): void {
  usePanel.setState((panel) => ({ tab: panel.tab === tab ? null : tab }));
}

export function showChanges(threadId: string, entryId: number): void {
  usePanel.setState({ tab: "changes", turn: { threadId, entryId }, wholeThread: false });
}
