// Choosing a folder: in the desktop's dialog, or in the page where the folders are another machine's.

import { create } from "zustand";
import { call } from "../backend";
import { IS_LOCAL } from "../backend/platform";
import { inform } from "../controls/toasts";

export type FolderRequest = { title: string; answer: (folder: string | null) => void };

export const useFolderRequest = create<{ request: FolderRequest | null }>(() => ({ request: null }));

export async function pickFolder(title: string): Promise<string | null> {
  if (IS_LOCAL) return call("pick_folder", { title });
  const folder = await new Promise<string | null>((answer) =>
    useFolderRequest.setState({ request: { title, answer } }),
  );
  useFolderRequest.setState({ request: null });
  return folder;
}

export async function addFolder(threadId: string): Promise<void> {
  const path = await pickFolder("Add a folder to this thread");
  if (path && !(await call("thread_add_folder", { threadId, path }))) inform(`The thread has ${path} already.`);
}
