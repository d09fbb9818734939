import { Check, ChevronRight, CircleHelp, GitCommitHorizontal } from "lucide-react";
import { type CSSProperties, type JSX, memo, use, useEffect, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { ChangedFile, FileStatus } from "../backend";
import { visible } from "../controls/format";
import { reveal } from "../controls/scroll";
import { Counts } from "../diff/Counts";
import { Committed } from "./committed";
import { type TreeRow, treeOf } from "./tree";

const ROW_PX = 26;
const INDENT_PX = 10;
export const STATUS = { created: "New", renamed: "Renamed", deleted: "Deleted", reverted: "Reverted", changed: "" };

const LETTERS: Partial<Record<FileStatus, string>> = { created: "N", renamed: "R", deleted: "D" };

type Props = { files: ChangedFile[]; current: string | undefined; onPick: (path: string) => void };

export const FileTree = memo(({ files, current, onPick }: Props): JSX.Element => {
  const committed = use(Committed);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => treeOf(files, closed), [files, closed]);
  const currentRow = rows.findIndex(({ path }) => path === current);
  useEffect(() => {
    if (currentRow >= 0 && scroller.current && list.current) reveal(scroller.current, list.current, currentRow);
  }, [currentRow]);

  function toggle(path: string): void {
    const now = new Set(closed);
    if (!now.delete(path)) now.add(path);
    setClosed(now);
  }

  function draw({ path, name, depth, file }: TreeRow): JSX.Element {
    const shared = { className: "row", title: visible(path), style: { paddingLeft: 6 + depth * INDENT_PX } };
    if (!file) {
      return (
        <button key={path} type="button" {...shared} aria-expanded={!closed.has(path)} onClick={() => toggle(path)}>
          <ChevronRight className="chevron" />
          <span className="clipped muted">{visible(name.slice(0, -1))}</span>
        </button>
      );
    }
    return (
      <button
        key={path}
        type="button"
        {...shared}
        data-testid="changed-file"
        data-path={path}
        data-mark={file.mark}
        data-status={file.status}
        aria-current={path === current}
        onClick={() => onPick(path)}
      >
        <Mark file={file} />
        <span className="clipped">{visible(name)}</span>
        <span className="unseen">{STATUS[file.status]}</span>
        <span className="spacer" />
        {committed.has(path) && <GitCommitHorizontal className="faint" role="img" aria-label="Committed" />}
        {file.doubt && <CircleHelp className="warn" role="img" aria-label="May not be the agent's work" />}
        {file.added + file.removed > 0 && <Counts files={[file]} />}
        <span className="status-letter" title={STATUS[file.status]} aria-hidden>
          {LETTERS[file.status]}
        </span>
      </button>
    );
  }

  return (
    <div className="changed-files" style={{ "--rows-height": `${rows.length * ROW_PX}px` } as CSSProperties}>
      <div ref={scroller} className="virtual-list">
        <Virtualizer ref={list} data={rows} itemSize={ROW_PX}>
          {draw}
        </Virtualizer>
      </div>
    </div>
  );
});

function Mark({ file: { mark, status } }: { file: ChangedFile }): JSX.Element {
  if (status === "reverted" || mark === "seen") return <span className="mark" />;
  const label = { unseen: "Not yet seen", approved: "You approved this", kept: "Kept" }[mark];
  return (
    <span className="mark" role="img" aria-label={label} title={label}>
      {mark === "unseen" ? <span className="dot" /> : <Check className={mark === "kept" ? "good" : "faint"} />}
    </span>
  );
}
