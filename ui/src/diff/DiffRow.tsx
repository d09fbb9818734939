import "./diff.css";
import { MessageSquarePlus, UnfoldVertical } from "lucide-react";
import type { JSX, ReactNode } from "react";
import type { FileDiff } from "../backend";
import { plural } from "../controls/format";
import { Code } from "./Code";
import { languageOf, useColours } from "./colours";
import type { DiffLine, Row } from "./rows";

const SIGNS = { context: "", removed: "−", added: "+" };
/** Made once, so that React need not draw it again with every line. */
const COMMENT_ICON = <MessageSquarePlus />;

export type Trimmings = {
  currentHunk?: number;
  aboveHunk?: (hunk: number) => ReactNode;
  isDimmed?: (hunk: number) => boolean;
  underLine?: (line: DiffLine) => ReactNode;
  onComment?: (line: DiffLine) => void;
  /** Text to mark. The pattern has one group, around all of it. */
  sought?: RegExp;
};

type Props = Trimmings & { diff: FileDiff; row: Row | undefined; onUnfold: (section: number) => void };

export function DiffRow(props: Props): JSX.Element {
  const { diff, row, onUnfold, currentHunk, aboveHunk, isDimmed, underLine, onComment, sought } = props;
  const coloursOf = useColours(diff);

  function drawLine(line: DiffLine | undefined, side: number, { length }: unknown[]): JSX.Element {
    if (!line) return <div key={side} className="diff-line absent" />;
    return (
      <div key={side} className={`diff-line mono ${line.type}`}>
        {side === 0 && <span className="number">{diff.placed && line.oldNumber}</span>}
        {side === length - 1 && <span className="number">{diff.placed && line.newNumber}</span>}
        <span className="sign">{SIGNS[line.type]}</span>
        <Code spans={line.spans} language={languageOf(diff)} colours={coloursOf?.(line)} sought={sought} />
        {line.unterminated && <span className="note">no line end</span>}
        {onComment && (
          <button
            type="button"
            className="comment-on"
            tabIndex={-1}
            aria-label="Comment on this line"
            onClick={() => onComment(line)}
          >
            {COMMENT_ICON}
          </button>
        )}
      </div>
    );
  }

  switch (row?.type) {
    case undefined:
      return <div />;
    case "fold":
      return (
        <button type="button" className="diff-fold" onClick={() => onUnfold(row.section)}>
          <UnfoldVertical /> {plural(row.count, "unchanged line")}
        </button>
      );
    case "hunk":
      return (
        <div className="diff-hunk row" data-hunk={row.hunk} data-current={row.hunk === currentHunk}>
          {aboveHunk?.(row.hunk)}
        </div>
      );
    case "lines":
      return (
        <div>
          <div className="diff-row" data-dimmed={row.hunk !== undefined && isDimmed?.(row.hunk)}>
            {row.lines.map(drawLine)}
          </div>
          {underLine && [...new Set(row.lines)].map((line) => line && <div key={line.type}>{underLine(line)}</div>)}
        </div>
      );
  }
}
