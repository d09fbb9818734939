// Which tab of the side panel is open, and how wide.

import { create } from "zustand";
import { keepInLayout } from "../preferences/layout";

export const CHANGES_KEY = "Mod+D";
export const GO_TO_FILE_KEY = "Mod+E";
export const TERMINAL_KEY = "Mod+`";

export type Tab = "changes" | "branch" | "files" | "terminals" | "log";

export const usePanel = create<{ tab: Tab | null; wide: boolean }>(() => ({ tab: null, wide: false }));
keepInLayout("panel", usePanel, ["tab", "wide"]);

export function toggleTab(tab: Tab): void {
  usePanel.setState((panel) => ({ tab: panel.tab === tab ? null : tab }));
}

export function closePanel(): void {
  usePanel.setState({ tab: null });
}

/** For what is about to happen in the conversation, which a wide or a phone's panel covers. */
export function uncoverThread(): void {
  const panel = document.querySelector(".panel");
  const isCovering = panel !== null && getComputedStyle(panel).position === "absolute";
  if (isCovering) usePanel.setState(({ wide }) => (wide ? { wide: false } : { tab: null }));
}
