// A diff as the rows that are drawn, with long context folded. A row is made only when it is asked for.

import type { FileDiff, Line, Section, Surroundings } from "../backend";

const CONTEXT = 3;
/** Folding fewer lines than this saves nothing. */
const LEAST_FOLDED = 3;

export type DiffLine = Line & {
  type: "context" | "removed" | "added";
  oldNumber: number | null;
  newNumber: number | null;
};

/** Unified, a row has one line. Side by side it has two, either of which may be missing. */
export type Row =
  | { type: "lines"; lines: (DiffLine | undefined)[]; hunk?: number }
  | { type: "fold"; section: number; count: number }
  | { type: "hunk"; hunk: number };

type Layout = { split: boolean; hunkRows: boolean; unfolded: ReadonlySet<number> };

type Hunk = Extract<Section, { type: "hunk" }>;
type Context = Extract<Section, { type: "context" }>;

export function hunksOf({ sections }: FileDiff): Hunk[] {
  return sections.filter((section) => section.type === "hunk");
}

export function changedLine(hunk: Hunk, type: "removed" | "added", at: number): DiffLine | undefined {
  const line = hunk[type][at];
  const oldNumber = type === "removed" ? hunk.oldStart + at : null;
  const newNumber = type === "added" ? hunk.newStart + at : null;
  return line && { type, oldNumber, newNumber, ...line };
}

/** The lines next to this one in the new file. */
export function linesAround({ sections }: FileDiff, number: number): Surroundings {
  const lines = sections.flatMap((section) =>
    section.type === "context" ? section.lines : section.added.map(({ spans }) => spans.join("")),
  );
  const above = lines.slice(Math.max(0, number - 1 - CONTEXT), number - 1).reverse();
  return { above, below: lines.slice(number, number + CONTEXT) };
}

export class Rows {
  readonly length: number;
  /** The first row of each section, and of each hunk. */
  readonly #starts: number[] = [];
  readonly hunkStarts: number[] = [];

  constructor(
    private readonly sections: Section[],
    private readonly layout: Layout,
  ) {
    let length = 0;
    sections.forEach((section, index) => {
      this.#starts.push(length);
      if (section.type === "context") {
        length += section.lines.length - Math.max(0, this.#folded(section, index) - 1);
      } else {
        this.hunkStarts.push(length);
        const removed = section.removed.length;
        const added = section.added.length;
        length += Number(layout.hunkRows) + (layout.split ? Math.max(removed, added) : removed + added);
      }
    });
    this.length = length;
  }

  at(row: number): Row | undefined {
    const index = lastUpTo(this.#starts, row);
    const section = this.sections[index];
    const at = row - (this.#starts[index] ?? 0);
    if (section?.type === "hunk") return this.#inHunk(section, lastUpTo(this.hunkStarts, row), at);
    return section && this.#inContext(section, index, at);
  }

  /** The last row of the last hunk. */
  lastChange(): number {
    const after = this.sections.findLastIndex((section) => section.type === "hunk") + 1;
    return (this.#starts[after] ?? this.length) - 1;
  }

  /** The hunk that holds this row, or else the next one. */
  hunkFrom(row: number): number {
    if (row < (this.hunkStarts[0] ?? 0)) return 0;
    const isInHunk = this.sections[lastUpTo(this.#starts, row)]?.type === "hunk";
    return lastUpTo(this.hunkStarts, row) + (isInHunk ? 0 : 1);
  }

  #inHunk(section: Hunk, hunk: number, row: number): Row {
    const at = row - Number(this.layout.hunkRows);
    if (at < 0) return { type: "hunk", hunk };
    const removed = changedLine(section, "removed", at);
    const lines = this.layout.split
      ? [removed, changedLine(section, "added", at)]
      : [removed ?? changedLine(section, "added", at - section.removed.length)];
    return { type: "lines", lines, hunk };
  }

  #inContext(section: Context, index: number, row: number): Row {
    const count = this.#folded(section, index);
    const foldRow = index === 0 ? 0 : CONTEXT;
    if (count > 0 && row === foldRow) return { type: "fold", section: index, count };
    const at = count > 0 && row > foldRow ? row + count - 1 : row;
    const line: DiffLine = {
      type: "context",
      oldNumber: section.oldStart + at,
      newNumber: section.newStart + at,
      spans: [section.lines[at] ?? ""],
    };
    return { type: "lines", lines: this.layout.split ? [line, line] : [line] };
  }

  /** How many of its lines are folded away. */
  #folded({ lines }: Context, index: number): number {
    const count = lines.length - (index === 0 ? 0 : CONTEXT) - (index === this.sections.length - 1 ? 0 : CONTEXT);
    return count < LEAST_FOLDED || this.layout.unfolded.has(index) ? 0 : count;
  }
}

/** The index of the last of these rising numbers that is at most `value`. */
export function lastUpTo(numbers: number[], value: number): number {
  let low = 0;
  let high = numbers.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((numbers[middle] ?? 0) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
