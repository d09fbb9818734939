import { call } from "../backend";
import { IS_LOCAL } from "../backend/platform";
import { inform } from "../controls/toasts";
import { preferencesSaved } from "../preferences/preferences";
import { useOnScreen } from "./onScreen";

/** Opens a file in the user's editor, or copies its path where no editor can reach it. A relative path counts from the folder of the thread on screen. */
export async function openPath(path: string, line?: number | null): Promise<void> {
  if (!IS_LOCAL) {
    const place = line ? `${path}:${line}` : path;
    await navigator.clipboard.writeText(place);
    return inform(`Copied ${place}`);
  }
  const threadId = useOnScreen.getState().open?.id;
  await preferencesSaved();
  if (threadId) await call("editor_open", { threadId, path, line });
}
