import { expect, test } from "vitest";
import { Rows } from "../../ui/src/diff/rows";

const changed = (text) => ({ spans: ["", text] });
const SECTIONS = [
  { type: "context", oldStart: 1, newStart: 1, lines: [..."abcdefg"] },
  { type: "hunk", oldStart: 8, newStart: 8, removed: [changed("H")], added: [changed("I"), changed("J")] },
  { type: "context", oldStart: 9, newStart: 10, lines: [..."klmnopqrs"] },
  { type: "hunk", oldStart: 18, newStart: 19, removed: [], added: [changed("T")] },
];

function drawn(layout) {
  const rows = new Rows(SECTIONS, { split: false, hunkRows: false, unfolded: new Set(), ...layout });
  const line = (line) => (line ? `${line.newNumber ?? "-"}${line.spans.join("")}` : "_");
  const text = (row) => row.lines?.map(line).join("|") ?? (row.type === "fold" ? `(${row.count})` : `#${row.hunk}`);
  return Array.from({ length: rows.length }, (_, index) => text(rows.at(index))).join(" ");
}

test("long context is folded, and lines keep their numbers", () => {
  expect(drawn()).toBe("(4) 5e 6f 7g -H 8I 9J 10k 11l 12m (3) 16q 17r 18s 19T");
  expect(drawn({ unfolded: new Set([2]), hunkRows: true })).toContain(
    "#0 -H 8I 9J 10k 11l 12m 13n 14o 15p 16q 17r 18s #1 19T",
  );
});

test("side by side, the shorter side of a hunk has gaps", () => {
  expect(drawn({ split: true })).toContain("7g|7g -H|8I _|9J 10k|10k");
});
