import "./diff.css";
import { UnfoldVertical } from "lucide-react";
import { type JSX, useMemo, useState } from "react";
import { VList } from "virtua";
import type { FileDiff, FileStat } from "../backend";
import { plural } from "../controls/format";
import { Code } from "./Code";
import { diffRows, type Row } from "./rows";

/** A longer diff scrolls in a box of its own, and only the rows in view are drawn. */
const MOST_ROWS_INLINE = 120;
const SIGNS = { context: "", removed: "−", added: "+" };

export function DiffView({ diff }: { diff: FileDiff }): JSX.Element {
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set());
  const rows = useMemo(() => diffRows(diff, unfolded), [diff, unfolded]);
  const language =
    diff.path
      .split(/[./\\]/)
      .at(-1)
      ?.toLowerCase() ?? "";

  function draw(row: Row, index: number): JSX.Element {
    if (row.type === "fold") {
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
    }
    return (
      <div key={index} className={`diff-line mono ${row.type}`}>
        <span className="number">{diff.placed && row.oldNumber}</span>
        <span className="number">{diff.placed && row.newNumber}</span>
        <span className="sign">{SIGNS[row.type]}</span>
        <Code spans={row.spans} language={language} />
        {row.unterminated && <span className="note">no line end</span>}
      </div>
    );
  }

  return (
    <div className="diff" data-testid="diff" data-path={diff.path}>
      {rows.length === 0 && <p className="diff-fold">The file is empty.</p>}
      {rows.length > MOST_ROWS_INLINE ? (
        <VList data={rows} itemSize={20} tabIndex={0} style={{ height: "min(60vh, 560px)" }}>
          {draw}
        </VList>
      ) : (
        rows.map(draw)
      )}
    </div>
  );
}

export function Counts({ files }: { files: Pick<FileStat, "added" | "removed">[] }): JSX.Element {
  const sum = (side: "added" | "removed"): number => files.reduce((total, file) => total + file[side], 0);
  return (
    <span className="counts mono">
      <span className="good">+{sum("added")}</span> <span className="bad">−{sum("removed")}</span>
    </span>
  );
}
