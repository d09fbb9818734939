import type { JSX } from "react";
import { baseName, visible } from "./format";

/** Where room is short, the folder is cut and the file's name stays. */
export function Path({ path }: { path: string }): JSX.Element {
  const name = baseName(path);
  return (
    <span className="path" title={visible(path)}>
      <span className="clipped">{visible(path.slice(0, path.lastIndexOf(name)))}</span>
      <span className="clipped">{visible(name)}</span>
    </span>
  );
}
