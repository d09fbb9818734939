import { call } from "../backend";
import { IS_LOCAL } from "../backend/platform";
import { inform } from "../controls/toasts";
import { preferencesSaved } from "../preferences/preferences";
import { useOnScreen } from "./onScreen";

/** Opens a file in the user's editor, or copies its path where no editor can reach it. A relative path counts from the folder of the thread on screen. */
export async function openPath(path: string, line?: number | null): Promise<void> {
  if (!IS_LOCAL) return copyPath(line ? `${path}:${line}` : path);
  const threadId = useOnScreen.getState().open?.id;
  await preferencesSaved();
  if (threadId) await call("editor_open", { threadId, path, line });
}

export async function copyPath(path: string): Promise<void> {
  await navigator.clipboard.writeText(path);
  inform(`Copied ${path}`);
}

export function openFolder(threadId: string): Promise<null> {
  return call("open_folder", { threadId });
}
