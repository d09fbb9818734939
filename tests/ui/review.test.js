import { expect, test } from "vitest";
import { matchesIn } from "../../ui/src/review/matches";
import { Outline, whyFolded } from "../../ui/src/review/outline";
import { treeOf } from "../../ui/src/review/tree";
import { patternOf } from "../../ui/src/search/pattern";

const file = (path) => ({ id: path, path, status: "changed", added: 2, removed: 0, mark: "unseen", doubt: null });
const hunk = (start, text) => ({
  type: "hunk",
  oldStart: start,
  newStart: start,
  removed: [],
  added: [{ spans: [text] }],
});
const compared = (path) => {
  const sections = [hunk(1, "a(1)"), { type: "context", oldStart: 1, newStart: 2, lines: ["same"] }, hunk(3, "B(1)")];
  return [path, { id: path, diff: { path, sections }, notes: [], keptHunks: [] }];
};
const outlineOf = (paths, read) =>
  new Outline(paths.map(file), new Map(read.map(compared)), { split: false, folded: new Map(), context: new Map() });

test("the tree joins folders that hold only a folder, closes one, and tells a file from a folder of its name", () => {
  const files = ["a/b/c/one.js", "a/b/c/two.js", "a/b/three.js", "x", "x/y"].map(file);
  const drawn = (...closed) => treeOf(files, new Set(closed)).map(({ name, depth }) => " ".repeat(depth) + name);
  expect(drawn()).toEqual(["a/b/", " c/", "  one.js", "  two.js", " three.js", "x", "x/", " y"]);
  expect(drawn("a/b/c/", "x/")).toEqual(["a/b/", " c/", " three.js", "x", "x/"]);
});

test.each([
  ["Cargo.lock", "Lock file"],
  ["web/package-lock.json", "Lock file"],
  ["pnpm-lock.yaml", "Lock file"],
  ["go.sum", "Lock file"],
  ["dist/app.min.js", "Generated"],
  ["api/user.pb.go", "Generated"],
  ["src/lock.rs", undefined],
  ["src/clock.json", undefined],
  ["src/admin.js", undefined],
])("%s starts folded as: %s", (path, why) => {
  expect(whyFolded(path)).toBe(why);
});

test("stops lead through every hunk, and through a folded file as one, in both directions", () => {
  const outline = outlineOf(["a", "b.lock", "c"], ["a", "c"]);
  const walk = (stop, step) => {
    if (!stop) return [];
    const settled = outline.settle(stop);
    expect(outline.stopAt(outline.rowOf(settled))).toEqual(settled);
    return [`${settled.path} ${settled.hunk}`, ...walk(outline.beside(settled, step), step)];
  };
  const stops = ["a 0", "a 1", "b.lock 0", "c 0", "c 1"];
  expect(walk({ path: "a", hunk: 0 }, 1)).toEqual(stops);
  expect(walk({ path: "c", hunk: 1 }, -1)).toEqual(stops.toReversed());
});

test("find takes its text as written, in any case", () => {
  const outline = outlineOf(["a", "unread", "c"], ["a", "c"]);
  expect(matchesIn(outline, patternOf("b(1"))).toEqual([
    { path: "a", rowInFile: 6 },
    { path: "c", rowInFile: 6 },
  ]);
  expect(matchesIn(outline, patternOf(".*"))).toEqual([]);
  expect(matchesIn(outline, patternOf("UNREAD"))).toEqual([{ path: "unread", rowInFile: 0 }]);
});
