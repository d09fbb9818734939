import { call } from "../backend";
import { openPath } from "../workspace/editor";
import { locationInLink, locationOf } from "./paths";

/** A link from an agent: a file goes to the user's editor, and anything else to the desktop. */
export async function openLink(url: string): Promise<void> {
  const file = locationOf(url) ?? locationInLink(url);
  await (file ? openPath(file.path, file.line) : call("open_link", { url }));
}
