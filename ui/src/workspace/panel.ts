// Which tab of the side panel is open, and how wide.

import { create } from "zustand";
import { keepInLayout } from "../preferences/layout";

export const CHANGES_KEY = "Mod+D";

export type Tab = "changes" | "terminals" | "log";

export const usePanel = create<{ tab: Tab | null; wide: boolean }>(() => ({ tab: null, wide: false }));
keepInLayout("panel", usePanel, ["tab", "wide"]);

export function toggleTab(tab: Tab): void {
  usePanel.setState((panel) => ({ tab: panel.tab === tab ? null : tab }));
}

export function closePanel(): void {
  usePanel.setState({ tab: null });
}
