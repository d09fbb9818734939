// A diff as the rows that are drawn, with long context folded.

import type { FileDiff, Line, Span } from "../backend";

const CONTEXT = 3;
/** Folding fewer lines than this saves nothing. */
const LEAST_FOLDED = 3;

export type LineRow = {
  type: "context" | "removed" | "added";
  oldNumber: number | null;
  newNumber: number | null;
  spans: Span[];
  unterminated: boolean;
};

export type Row = LineRow | { type: "fold"; section: number; count: number };

export function diffRows({ sections }: FileDiff, unfolded: ReadonlySet<number>): Row[] {
  return sections.flatMap((section, index): Row[] => {
    const { oldStart, newStart } = section;
    if (section.type === "hunk") {
      const removed = (line: Line, at: number): Row => ({
        type: "removed",
        oldNumber: oldStart + at,
        newNumber: null,
        ...line,
      });
      const added = (line: Line, at: number): Row => ({
        type: "added",
        oldNumber: null,
        newNumber: newStart + at,
        ...line,
      });
      return [...section.removed.map(removed), ...section.added.map(added)];
    }
    const context = (from: number, to: number): Row[] =>
      section.lines.slice(from, to).map((text, at) => ({
        type: "context",
        oldNumber: oldStart + from + at,
        newNumber: newStart + from + at,
        spans: [{ text, changed: false }],
        unterminated: false,
      }));
    const { length } = section.lines;
    const from = index === 0 ? 0 : CONTEXT;
    const to = index === sections.length - 1 ? length : length - CONTEXT;
    if (unfolded.has(index) || to - from < LEAST_FOLDED) return context(0, length);
    return [...context(0, from), { type: "fold", section: index, count: to - from }, ...context(to, length)];
  });
}
