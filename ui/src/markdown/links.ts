import { call } from "../backend";
import { showFile } from "../workspace/requests";
import { locationInLink, locationOf } from "./paths";

export function fileInLink(url: string): ReturnType<typeof locationOf> {
  return locationOf(url) ?? locationInLink(url);
}

/** A link from an agent: a file goes to the viewer, and anything else to the desktop. */
export async function openLink(url: string): Promise<void> {
  const file = fileInLink(url);
  if (file) showFile(file.path, file.line);
  else await call("open_link", { url });
}
