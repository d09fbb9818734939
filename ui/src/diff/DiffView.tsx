import { type JSX, useMemo, useState } from "react";
import { VList } from "virtua";
import type { FileDiff } from "../backend";
import { DiffRow, type Trimmings } from "./DiffRow";
import { Rows } from "./rows";

/** A longer diff scrolls in a box of its own, and only the rows in view are drawn. */
const MOST_ROWS_INLINE = 120;

export function DiffView({ diff, ...trimmings }: Trimmings & { diff: FileDiff }): JSX.Element {
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set());
  const hunkRows = trimmings.aboveHunk !== undefined;
  const rows = useMemo(() => new Rows(diff.sections, { split: false, hunkRows, unfolded }), [diff, hunkRows, unfolded]);
  const unfold = (section: number): void => setUnfolded(new Set([...unfolded, section]));
  const draw = (_: unknown, index: number): JSX.Element => (
    <DiffRow key={index} diff={diff} row={rows.at(index)} onUnfold={unfold} {...trimmings} />
  );
  return (
    <div className="diff" data-testid="diff" data-path={diff.path}>
      {rows.length === 0 && <p className="diff-fold">The file is empty.</p>}
      {rows.length > MOST_ROWS_INLINE ? (
        <VList
          data={{ length: rows.length }}
          itemSize={20}
          tabIndex={0}
          style={{ height: "var(--diff-height, min(60vh, 560px))" }}
        >
          {draw}
        </VList>
      ) : (
        Array.from({ length: rows.length }, draw)
      )}
    </div>
  );
}
