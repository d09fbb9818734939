// Changes and restores in the transcript.

import "./changes.css";
import { FileDiff, Undo2 } from "lucide-react";
import type { JSX } from "react";
import type { ChangeCounts, Entry } from "../backend";
import { baseName, plural, visible } from "../controls/format";
import { Counts } from "../diff/Counts";
import { useThread } from "../thread/context";
import { previewRevert } from "./RevertDialog";
import { showChanges } from "./store";

function counted({ files, folders = 0 }: ChangeCounts): string {
  const parts = [files > folders && plural(files - folders, "file"), folders > 0 && plural(folders, "empty folder")];
  return parts.filter(Boolean).join(" and ");
}

export function ChangesEntry({ entry }: { entry: Extract<Entry, { kind: "changes" }> }): JSX.Element {
  const threadId = useThread().id;
  return (
    <div className="card">
      {entry.files > 0 && (
        <button type="button" className="step" data-testid="review" onClick={() => showChanges(threadId, entry.id)}>
          <FileDiff />
          <span className="label changes-count">{counted(entry)} changed</span>
          {entry.addedFolder && (
            <span className="muted clipped" title={entry.addedFolder}>
              in {visible(baseName(entry.addedFolder))}
            </span>
          )}
          <Counts files={[entry]} />
          {entry.doubtful > 0 && (
            <span className="warn small clipped">{entry.doubtful} may not be the agent's work</span>
          )}
          <span className="spacer" />
          <span className="status review">Review</span>
        </button>
      )}
      {entry.remarks?.map((remark) => (
        <p key={remark} className="remark muted small">
          {visible(remark)}
        </p>
      ))}
    </div>
  );
}

export function RestoreEntry({ entry }: { entry: Extract<Entry, { kind: "restore" }> }): JSX.Element {
  const threadId = useThread().id;
  const undo = (): void => previewRevert({ threadId, scope: { type: "entry", entryId: entry.id }, purpose: "undo" });
  return (
    <div className="step">
      <Undo2 />
      <span className="restored">{visible(entry.text)}</span>
      <button type="button" className="quiet" data-testid="undo-restore" onClick={undo}>
        Undo…
      </button>
    </div>
  );
}
