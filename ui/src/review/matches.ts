import type { Rows } from "../diff/rows";
import { type Outline, ROWS_BEFORE_DIFF } from "./outline";

export type Match = { path: string; rowInFile: number };

/** Diffs arrive one by one, and those searched before are not searched again. */
const searched = new WeakMap<Rows, { pattern: RegExp; found: number[] }>();

/** The titles and lines that hold the pattern, among those that the review shows. */
export function matchesIn(outline: Outline, pattern: RegExp): Match[] {
  return outline.parts.flatMap(({ file: { path, oldPath }, rows }) => {
    const title = pattern.test(path) || pattern.test(oldPath ?? "") ? [0] : [];
    const lines = rows ? rowsWith(rows, pattern).map((row) => ROWS_BEFORE_DIFF + row) : [];
    return [...title, ...lines].map((rowInFile) => ({ path, rowInFile }));
  });
}

function rowsWith(rows: Rows, pattern: RegExp): number[] {
  const last = searched.get(rows);
  if (last?.pattern === pattern) return last.found;
  const found: number[] = [];
  for (let index = 0; index < rows.length; index++) {
    const row = rows.at(index);
    if (row?.type === "lines" && row.lines.some((line) => line && pattern.test(line.spans.join("")))) found.push(index);
  }
  searched.set(rows, { pattern, found });
  return found;
}
