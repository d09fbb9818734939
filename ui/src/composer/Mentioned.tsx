import { FileText, Folder } from "lucide-react";
import { type JSX, useCallback } from "react";
import { call } from "../backend";
import { baseName, visible } from "../controls/format";
import { useAnswer } from "../controls/useAnswer";
import { useThread } from "../thread/context";

/** The files and folders that would go with the text. The core says which, by the rule that it sends them by. */
export function Mentioned({ text }: { text: string }): JSX.Element | null {
  const threadId = useThread().id;
  const ask = useCallback(
    async (text: string) => (text ? call("files_mentioned", { threadId, text }) : []),
    [threadId],
  );
  // No mention spans lines, and a pasted log need not go to the core with each key.
  const lines = text.includes("@") ? text.split("\n").filter((line) => line.includes("@")) : [];
  const { result: paths = [] } = useAnswer(lines.join("\n"), ask);
  if (paths.length === 0) return null;
  return (
    <ul className="row wrap mentioned" aria-label="Attached files">
      {paths.map((path) => (
        <li key={path} title={path} data-testid="mentioned">
          {path.endsWith("/") ? <Folder /> : <FileText />}
          <span className="clipped">{visible(baseName(path))}</span>
        </li>
      ))}
    </ul>
  );
}
