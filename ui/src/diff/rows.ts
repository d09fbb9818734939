// A diff as the rows that are drawn, with long context folded.

import type { FileDiff, Line, Section, Span } from "../backend";

const CONTEXT = 3;
/** Folding fewer lines than this saves nothing. */
const LEAST_FOLDED = 3;

export type DiffLine = {
  type: "context" | "removed" | "added";
  oldNumber: number | null;
  newNumber: number | null;
  spans: Span[];
  unterminated: boolean;
};

/** Unified, a row has one line. Side by side it has two, either of which may be missing. */
export type Row =
  | { type: "lines"; lines: (DiffLine | undefined)[]; hunk?: number }
  | { type: "fold"; section: number; count: number }
  | { type: "hunk"; hunk: number };

export type Layout = { split: boolean; hunkRows: boolean; unfolded: ReadonlySet<number> };

export function hunkCount({ sections }: FileDiff): number {
  return sections.filter((section) => section.type === "hunk").length;
}

export function diffRows({ sections }: FileDiff, { split, hunkRows, unfolded }: Layout): Row[] {
  let hunks = 0;
  return sections.flatMap((section, index): Row[] => {
    if (section.type === "hunk") {
      const hunk = hunks++;
      const rows = changedLines(section, split).map((lines): Row => ({ type: "lines", lines, hunk }));
      return hunkRows ? [{ type: "hunk", hunk }, ...rows] : rows;
    }
    const context = (from: number, to: number): Row[] =>
      section.lines.slice(from, to).map((text, at) => {
        const line: DiffLine = {
          type: "context",
          oldNumber: section.oldStart + from + at,
          newNumber: section.newStart + from + at,
          spans: [{ text, changed: false }],
          unterminated: false,
        };
        return { type: "lines", lines: split ? [line, line] : [line] };
      });
    const { length } = section.lines;
    const from = index === 0 ? 0 : CONTEXT;
    const to = index === sections.length - 1 ? length : length - CONTEXT;
    if (unfolded.has(index) || to - from < LEAST_FOLDED) return context(0, length);
    return [...context(0, from), { type: "fold", section: index, count: to - from }, ...context(to, length)];
  });
}

function changedLines(hunk: Extract<Section, { type: "hunk" }>, split: boolean): (DiffLine | undefined)[][] {
  const side = (lines: Line[], type: "removed" | "added"): DiffLine[] =>
    lines.map(({ spans, unterminated }, at) => ({
      type,
      oldNumber: type === "removed" ? hunk.oldStart + at : null,
      newNumber: type === "added" ? hunk.newStart + at : null,
      spans,
      unterminated,
    }));
  const [removed, added] = [side(hunk.removed, "removed"), side(hunk.added, "added")];
  if (!split) return removed.concat(added).map((line) => [line]);
  return Array.from({ length: Math.max(removed.length, added.length) }, (_, at) => [removed[at], added[at]]);
}
