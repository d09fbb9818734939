import { type JSX, useMemo, useState } from "react";
import { VList } from "virtua";
import type { FileDiff } from "../backend";
import { usePassingState } from "../controls/passing";
import { DiffRow, type Trimmings } from "./DiffRow";
import { Rows } from "./rows";

/** A longer diff scrolls in a box of its own, and only the rows in view are drawn. */
const MOST_ROWS_INLINE = 120;
const MOST_ROWS_SEARCHED = 4000;
const BOX_HEIGHT = "var(--diff-height, min(60vh, 560px))";

type Props = Trimmings & {
  diff: FileDiff;
  /** A match can be marked only in a row that is drawn, so from then on all are. */
  isSearched?: boolean;
};

export function DiffView({ diff, isSearched, ...trimmings }: Props): JSX.Element {
  const [wasSearched, setWasSearched] = useState(false);
  if (isSearched && !wasSearched) setWasSearched(true);
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set());
  usePassingState(wasSearched || unfolded.size > 0);
  const hunkRows = trimmings.aboveHunk !== undefined;
  const rows = useMemo(() => new Rows(diff.sections, { split: false, hunkRows, unfolded }), [diff, hunkRows, unfolded]);
  // The rows from there on are marked, since a long diff draws only some of them.
  const lastChange = rows.lastChange();
  const unfold = (section: number): void => setUnfolded(new Set([...unfolded, section]));
  const draw = (_: unknown, index: number): JSX.Element => (
    <div key={index} data-last-change={index >= lastChange || undefined}>
      <DiffRow diff={diff} row={rows.at(index)} onUnfold={unfold} {...trimmings} />
    </div>
  );
  return (
    <div className="diff" data-testid="diff" data-path={diff.path} data-has-changes={rows.hunkStarts.length > 0}>
      {rows.length === 0 && <p className="diff-fold">The file is empty.</p>}
      {rows.length > (wasSearched ? MOST_ROWS_SEARCHED : MOST_ROWS_INLINE) ? (
        <VList
          data={{ length: rows.length }}
          itemSize={20}
          className="diff-scroller"
          tabIndex={0}
          style={{ height: BOX_HEIGHT }}
        >
          {draw}
        </VList>
      ) : rows.length > MOST_ROWS_INLINE ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard
        <div className="diff-scroller" tabIndex={0} style={{ height: BOX_HEIGHT, overflowY: "auto" }}>
          {Array.from({ length: rows.length }, draw)}
        </div>
      ) : (
        Array.from({ length: rows.length }, draw)
      )}
    </div>
  );
}
