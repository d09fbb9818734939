import "./diff.css";
import { MessageSquarePlus, UnfoldVertical } from "lucide-react";
import { type JSX, type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import type { FileDiff } from "../backend";
import { plural } from "../controls/format";
import { Code } from "./Code";
import { type DiffLine, Rows } from "./rows";

/** A longer diff scrolls in a box of its own, and only the rows in view are drawn. */
const MOST_ROWS_INLINE = 120;
const ROWS_ABOVE_HUNK = 4;
const SIGNS = { context: "", removed: "−", added: "+" };

type Props = {
  diff: FileDiff;
  split?: boolean;
  /** It takes the height of its parent, and scrolls to `currentHunk`. */
  fills?: boolean;
  currentHunk?: number;
  aboveHunk?: (hunk: number) => ReactNode;
  isDimmed?: (hunk: number) => boolean;
  underLine?: (line: DiffLine) => ReactNode;
  onComment?: (line: DiffLine) => void;
};

export function DiffView(props: Props): JSX.Element {
  const { diff, split = false, fills, currentHunk, aboveHunk, isDimmed, underLine, onComment } = props;
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set());
  const hunkRows = aboveHunk !== undefined;
  const rows = useMemo(() => new Rows(diff.sections, { split, hunkRows, unfolded }), [diff, split, hunkRows, unfolded]);
  const language = diff.path.replace(/.*[./\\]/s, "").toLowerCase();
  const list = useRef<VListHandle>(null);

  const reveal = useEffectEvent((hunk?: number) => {
    const index = rows.hunkStarts[hunk ?? -1] ?? -1;
    if (index >= 0) list.current?.scrollToIndex(Math.max(0, index - ROWS_ABOVE_HUNK));
  });
  useEffect(() => reveal(currentHunk), [currentHunk]);

  function drawLine(line: DiffLine | undefined, side: number): JSX.Element {
    if (!line) return <div key={side} className="diff-line absent" />;
    return (
      <div key={side} className={`diff-line mono ${line.type}`}>
        {side === 0 && <span className="number">{diff.placed && line.oldNumber}</span>}
        {side === Number(split) && <span className="number">{diff.placed && line.newNumber}</span>}
        <span className="sign">{SIGNS[line.type]}</span>
        <Code spans={line.spans} language={language} />
        {line.unterminated && <span className="note">no line end</span>}
        {onComment && (
          <button
            type="button"
            className="comment-on"
            tabIndex={-1}
            aria-label="Comment on this line"
            onClick={() => onComment(line)}
          >
            <MessageSquarePlus />
          </button>
        )}
      </div>
    );
  }

  function draw(_: unknown, index: number): JSX.Element {
    const row = rows.at(index);
    switch (row?.type) {
      case undefined:
        return <div key={index} />;
      case "fold":
        return (
          <button
            key={index}
            type="button"
            className="diff-fold"
            onClick={() => setUnfolded(new Set([...unfolded, row.section]))}
          >
            <UnfoldVertical /> {plural(row.count, "unchanged line")}
          </button>
        );
      case "hunk":
        return (
          <div key={index} className="diff-hunk row" data-hunk={row.hunk} data-current={row.hunk === currentHunk}>
            {aboveHunk?.(row.hunk)}
          </div>
        );
      case "lines":
        return (
          <div key={index}>
            <div className="diff-row" data-dimmed={row.hunk !== undefined && isDimmed?.(row.hunk)}>
              {row.lines.map(drawLine)}
            </div>
            {underLine && [...new Set(row.lines)].map((line) => line && <div key={line.type}>{underLine(line)}</div>)}
          </div>
        );
    }
  }

  return (
    <div className={fills ? "diff fills" : "diff"} data-testid="diff" data-path={diff.path}>
      {rows.length === 0 && <p className="diff-fold">The file is empty.</p>}
      {fills || rows.length > MOST_ROWS_INLINE ? (
        <VList
          ref={list}
          data={{ length: rows.length }}
          itemSize={20}
          tabIndex={0}
          style={{ height: fills ? "100%" : "var(--diff-height, min(60vh, 560px))" }}
        >
          {draw}
        </VList>
      ) : (
        Array.from({ length: rows.length }, draw)
      )}
    </div>
  );
}
