// All changed files as one list of rows. A file whose diff is not read yet takes about as many rows as it will need.

import type { ChangedFile, Comparison } from "../backend";
import { baseName } from "../controls/format";
import { lastUpTo, Rows } from "../diff/rows";

/** A title and the notes come before a file's diff, and one row ends it. */
export const ROWS_BEFORE_DIFF = 2;
const USUAL_CONTEXT_ROWS = 8;
const NO_SECTIONS: ReadonlySet<number> = new Set();

const LOCK_FILE = /\.lockb?$|[-.]lock\.(json|ya?ml|hcl)$|^(go\.sum|npm-shrinkwrap\.json|package\.resolved)$/i;
const GENERATED =
  /\.min\.(js|css)$|\.(js|css)\.map$|\.(pb\.go|g\.dart)$|_pb2\.py$|[._]generated\.|(^|\/)(__generated__|node_modules)\//i;

/** The comparison of the change with this id, or why there is none. */
export type Compared = Comparison & { id: string; error?: string };

export type Part = {
  file: ChangedFile;
  /** It can be of an earlier change of the file, while the present one is being read. */
  compared: Compared | undefined;
  rows: Rows | undefined;
  isFolded: boolean;
  start: number;
  length: number;
};

/** Where the keys act: on a hunk, or on a whole file that shows none. */
export type Stop = { path: string; hunk: number };

export type Choices = {
  split: boolean;
  /** By path: the files that the user has folded or unfolded. */
  folded: ReadonlyMap<string, boolean>;
  /** By change id: the sections of context that the user has unfolded. */
  context: ReadonlyMap<string, ReadonlySet<number>>;
};

export function whyFolded(path: string): string | undefined {
  if (LOCK_FILE.test(baseName(path))) return "Lock file";
  return GENERATED.test(path) ? "Generated" : undefined;
}

export function hunkCount({ rows }: Part): number {
  return rows?.hunkStarts.length ?? 0;
}

export function isUnread({ file, compared, isFolded }: Part): boolean {
  return !isFolded && compared?.id !== file.id;
}

export class Outline {
  readonly parts: Part[];
  readonly length: number;
  readonly #starts: number[];
  readonly #byPath: Map<string, Part>;

  constructor(files: ChangedFile[], comparisons: ReadonlyMap<string, Compared>, choices: Choices) {
    let start = 0;
    this.parts = files.map((file) => {
      const isFolded = file.status === "reverted" || (choices.folded.get(file.path) ?? !!whyFolded(file.path));
      const compared = comparisons.get(file.path);
      const rows = compared && !isFolded ? rowsOf(compared, choices) : undefined;
      const diffRows = compared ? (rows?.length ?? 0) : file.added + file.removed + USUAL_CONTEXT_ROWS;
      const part = { file, compared, rows, isFolded, start, length: isFolded ? 1 : ROWS_BEFORE_DIFF + diffRows + 1 };
      start += part.length;
      return part;
    });
    this.length = start;
    this.#starts = this.parts.map((part) => part.start);
    this.#byPath = new Map(this.parts.map((part) => [part.file.path, part]));
  }

  indexAt(row: number): number {
    return lastUpTo(this.#starts, row);
  }

  partAt(row: number): Part | undefined {
    return this.parts[this.indexAt(row)];
  }

  partOf(path: string | undefined): Part | undefined {
    return this.#byPath.get(path ?? "");
  }

  /** The nearest stop that exists. Hunks go when they are reverted, and files when the list is read again. */
  settle(stop: Stop | undefined): Stop | undefined {
    const part = this.partOf(stop?.path) ?? this.parts[0];
    return part && { path: part.file.path, hunk: Math.max(0, Math.min(stop?.hunk ?? 0, hunkCount(part) - 1)) };
  }

  rowOf(stop: Stop): number {
    const part = this.partOf(stop.path);
    const inDiff = part?.rows?.hunkStarts[this.settle(stop)?.hunk ?? 0];
    return (part?.start ?? 0) + (inDiff === undefined ? 0 : ROWS_BEFORE_DIFF + inDiff);
  }

  /** The hunk that holds this row, or else the file's next or last one. */
  stopAt(row: number): Stop | undefined {
    const part = this.partAt(row);
    if (!part) return undefined;
    return this.settle({ path: part.file.path, hunk: part.rows?.hunkFrom(row - part.start - ROWS_BEFORE_DIFF) ?? 0 });
  }

  /** The stop before or after this one. The last of a file is infinite, since that file may be unread. */
  beside({ path, hunk }: Stop, step: 1 | -1): Stop | undefined {
    const part = this.partOf(path);
    if (!part) return undefined;
    if (hunk + step >= 0 && hunk + step < hunkCount(part)) return { path, hunk: hunk + step };
    const next = this.parts[this.indexAt(part.start) + step];
    return next && { path: next.file.path, hunk: step > 0 ? 0 : Number.POSITIVE_INFINITY };
  }
}

/** The outline is made again whenever a diff arrives, and the other files' rows are then reused. */
const laidOut = new WeakMap<object, { rows: Rows; split: boolean; unfolded: ReadonlySet<number> }>();

function rowsOf({ id, diff }: Compared, { split, context }: Choices): Rows | undefined {
  if (!diff) return undefined;
  const unfolded = context.get(id) ?? NO_SECTIONS;
  const last = laidOut.get(diff);
  if (last?.split === split && last.unfolded === unfolded) return last.rows;
  const rows = new Rows(diff.sections, { split, hunkRows: true, unfolded });
  laidOut.set(diff, { rows, split, unfolded });
  return rows;
}
