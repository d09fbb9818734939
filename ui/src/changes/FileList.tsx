import { Check, CircleHelp } from "lucide-react";
import { type JSX, useEffect, useRef } from "react";
import { VList, type VListHandle } from "virtua";
import type { ChangedFile } from "../backend";
import { visible } from "../controls/format";
import { Counts } from "../diff/Counts";

const ROW_PX = 26;
const STATUS = { created: "New", deleted: "Deleted", reverted: "Reverted", changed: "" };

type Props = { files: ChangedFile[]; current: number; onPick: (path: string) => void };

export function FileList({ files, current, onPick }: Props): JSX.Element {
  const list = useRef<VListHandle>(null);
  useEffect(() => void list.current?.scrollToIndex(current, { align: "nearest" }), [current]);
  return (
    <div className="changed-files">
      <VList ref={list} data={files} itemSize={ROW_PX} style={{ height: `min(24vh, ${files.length * ROW_PX}px)` }}>
        {(file, index) => (
          <button
            key={file.path}
            type="button"
            className="row"
            data-testid="changed-file"
            data-path={file.path}
            data-mark={file.mark}
            aria-current={index === current}
            onClick={() => onPick(file.path)}
          >
            <Mark file={file} />
            <span className="clipped">{visible(file.path)}</span>
            <span className="faint small">{STATUS[file.status]}</span>
            <span className="spacer" />
            {file.doubt && <CircleHelp className="warn" role="img" aria-label="May not be the agent's work" />}
            {file.added + file.removed > 0 && <Counts files={[file]} />}
          </button>
        )}
      </VList>
    </div>
  );
}

function Mark({ file: { mark, status } }: { file: ChangedFile }): JSX.Element {
  if (status === "reverted" || mark === "seen") return <span className="mark" />;
  const label = { unseen: "Not yet seen", approved: "You approved this", kept: "Kept" }[mark];
  return (
    <span className="mark" role="img" aria-label={label} title={label}>
      {mark === "unseen" ? <span className="dot" /> : <Check className={mark === "kept" ? "good" : "faint"} />}
    </span>
  );
}
