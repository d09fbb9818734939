// Comments on the lines of a change.

import { expect, test } from "vitest";
import { restart } from "../support/core.js";
import { LINES, reviewing } from "../support/review.js";

const on = (line, quote, more) => ({ comment: { path: "a", line, removed: false, quote, text: "Why?", ...more } });
const told = (box) => box.prompts().at(-1).join("\n");

test("a comment follows its line through a revert above it and through the user's own edit", async () => {
  const { box, thread, shell, list, revert } = await reviewing();
  box.write("a", LINES);
  await shell("sed -i 's/one/one\\nmore\\nand more/; s/nine/NINE/' a");
  await thread.call("comment_add", on(11, "NINE"));
  await revert([{ ...(await list())[0], hunks: [0] }]);
  await thread.until(({ comments }) => comments[0].line === 9);
  box.write("a", `\ufeffmine\n${box.read("a")}`.replaceAll("\n", "\r\n"));
  await thread.turn("next");
  expect(told(box)).toContain("a:10\n> NINE\nWhy?");
});

test("among equal lines a comment finds its own, and stays put when that is gone", async () => {
  const { box, thread } = await reviewing();
  const block = (name) => `${name} {\n  ${name}();\n}\n`;
  await thread.call("comment_add", on(6, "}", { around: { above: ["  b();", "b {"], below: [] } }));
  await thread.call("comment_add", on(2, "}", { around: { above: ["  gone();"], below: [] } }));
  box.write("a", ["new", "a", "b", "c"].map(block).join(""));
  await thread.turn("next");
  expect(told(box)).toMatch(/a:9\n> }.*a:2\n> }/s);
});

test("a comment that was added twice, or whose answer a quit cut off, goes once", async () => {
  const { box, thread } = await reviewing({ slow: ({ say, never }) => say("On it") ?? never() });
  await Promise.all([1, 2].map(() => thread.call("comment_add", on(1, "one"))));
  await thread.send("slow");
  await expect.poll(() => thread.texts("agent")).toEqual(["On it"]);
  expect(told(box).match(/Why\?/g)).toHaveLength(1);
  const again = await restart(thread);
  expect((await again.open()).state.comments).toEqual([]);
  await again.turn("next");
  expect(told(box)).not.toContain("commented on lines");
});

test("comments go by themselves, once, and leave the draft", async () => {
  const { box, thread } = await reviewing();
  await thread.call("thread_set_draft", { text: "Later" });
  await thread.call("comment_add", on(1, "one"));
  await thread.call("comments_send");
  await thread.ended();
  expect(told(box)).toMatch(/Why\?.*address my comments/s);
  await expect(thread.call("comments_send")).rejects.toThrow("no comment");
  expect((await thread.open()).draft).toBe("Later");
});
