import { call } from "../backend";
import { preferencesSaved } from "../preferences/preferences";
import { useOnScreen } from "./onScreen";

/** Opens a file in the user's editor. A relative path counts from the folder of the thread on screen. */
export async function openPath(path: string, line?: number | null): Promise<void> {
  const threadId = useOnScreen.getState().open?.id;
  await preferencesSaved();
  if (threadId) await call("editor_open", { threadId, path, line });
}
