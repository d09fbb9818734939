// What the user has asked of parts that load on first use. The part takes the request once it is there.

import { create } from "zustand";
import { useOnScreen } from "./onScreen";
import { usePanel } from "./panel";

export type Dialog = "check" | "commit" | "goToFile" | "pullRequest";
export type FilePlace = { path: string; line?: number };

type Requests = {
  dialog: Dialog | null;
  wantsCheck: boolean;
  wantsTerminal: boolean;
  /** By thread: the file in its viewer. Each request is a new object. */
  viewed: Record<string, FilePlace | undefined>;
};

export const useRequests = create<Requests>(() => ({
  dialog: null,
  wantsCheck: false,
  wantsTerminal: false,
  viewed: {},
}));

useOnScreen.subscribe(() => useRequests.setState({ dialog: null, wantsCheck: false, wantsTerminal: false }));

export function openDialog(dialog: Dialog): void {
  useRequests.setState({ dialog });
}

export function closeDialog(): void {
  useRequests.setState({ dialog: null });
}

/** A relative path counts from the folder of the thread on screen. */
export function showFile(path: string, line?: number | null): void {
  const threadId = useOnScreen.getState().open?.id;
  if (!threadId) return;
  useRequests.setState(({ viewed }) => ({ viewed: { ...viewed, [threadId]: { path, line: line ?? undefined } } }));
  usePanel.setState({ tab: "files" });
}
