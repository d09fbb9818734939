import { expect, test } from "vitest";
import { pieces } from "../../ui/src/terminal/screen";

const shown = (output) =>
  pieces(output)
    .map(({ text }) => text)
    .join("");

test.each([
  ["a line drawn again", "10%\r50%\r100%\r\n", "100%"],
  ["a shorter line after erasing", "Downloading\r\x1b[KDone", "Done"],
  ["progress on several lines", "a 1%\nb 1%\n\x1b[2A\x1b[2Ka 100%\n\x1b[2Kb 50%\n", "a 100%\nb 50%"],
  ["lines erased upwards", "top\none\ntwo\x1b[2K\x1b[1A\x1b[2K\x1b[Gdone", "top\ndone"],
  ["the rest erased", "top\none\ntwo\n\x1b[2F\x1b[Jdone", "top\ndone"],
  ["a cleared screen", "old\nold\x1b[H\x1b[2Jnew", "new"],
  ["backspaces", "abx\b \bc |\b/\b-", "abc -"],
  ["a title, a link and a hidden cursor", "\x1b]0;t\x07\x1b[?25l\x1b]8;;u\x1b\\a\x1b]8;;\x07", "a"],
  ["moves past the edges", "a\x1b[99999A\x1b[99999B\x1b[99999Db", "b"],
])("output shows as a terminal would leave it: %s", (_, output, expected) => {
  expect(shown(output)).toBe(expected);
});

test("what is drawn over takes the new colour, and the rest keeps its own", () => {
  expect(pieces("\x1b[31mfailing\r\x1b[32mpass\x1b[0m")).toEqual([
    { text: "pass", className: "ansi-green" },
    { text: "ing", className: "ansi-red" },
  ]);
});
