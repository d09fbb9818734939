import { expect, test, vi } from "vitest";
import { call } from "../../ui/src/backend";
import { pasteImages } from "../../ui/src/composer/Images";
import { abbreviates, mentionFrom } from "../../ui/src/composer/mentions";
import { OpenThread } from "../../ui/src/thread/OpenThread";

vi.mock("../../ui/src/backend", () => ({ call: vi.fn(async () => "bmF0aXZl") }));

const image = new File(["event"], "my shot.png", { type: "image/png" });

test.each([
  ["text alone", "words", [], []],
  ["text and an image", "words", [image], [["image_attach", "my shot.png"]]],
  [
    "nothing",
    "",
    [],
    [
      ["clipboard_image", undefined],
      ["image_attach", "Pasted image"],
    ],
  ],
])("the native clipboard is read only for an empty paste: %s", async (_, text, files, expected) => {
  call.mockClear();
  await pasteImages(new OpenThread("t"), { clipboardData: { files, getData: () => text } });
  expect(call.mock.calls.map(([command, { name }]) => [command, name])).toEqual(expected);
});

test.each([
  ["/app", "/app/my notes.md", '@"my notes.md"'],
  ["/app", "/home/me/app/x", "@/home/me/app/x"],
  ["/app", "/apple/x", "@/apple/x"],
  ["C:\\app", "C:\\app\\x", "@x"],
])("in %s, dropping %s gives %s", (project, path, expected) => {
  expect(mentionFrom(project, path)).toBe(expected);
});

test.each([
  ["ctot", "src/cart/total.js", true],
  ["READ", "README.md", true],
  ["total.js", "src/cart/total.js", true],
  ["findbar", "search/FindBar.tsx", true],
  ["bar", "search/FindBar.tsx", true],
  ["me", "media/a.png", false],
  ["bob", "src/globs/build.rs", false],
  ["dan", "README.adapter.md", false],
])("@%s stands for %s: %s", (typed, path, expected) => {
  expect(abbreviates(typed, path)).toBe(expected);
});
