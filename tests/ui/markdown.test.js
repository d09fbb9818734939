import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { BlockSplitter } from "../../ui/src/markdown/blocks";
import { Pieces } from "../../ui/src/markdown/pieces";
import { renderBlocks } from "../../ui/src/markdown/render";
import { seeded } from "../support/random.js";

function split(chunks) {
  const splitter = new BlockSplitter();
  let text = "";
  const blocks = chunks.flatMap((chunk) => splitter.advance((text += chunk)));
  return [...blocks, text.slice(splitter.openFrom)];
}

function html(blocks) {
  const holder = document.createElement("div");
  holder.append(renderBlocks(blocks));
  return holder.innerHTML;
}

const PARTS = [
  "Plain Vec<T> a <-> b",
  "# Title",
  "1. one\n\n1. two\n\n   more",
  "- a\n  ```js\n  x\n\n  y\n  ```\n- b",
  "~~~\n```\n\ninner\n```\n~~~",
  "````md\n```\n\nx\n```\n````",
  "| a | b |\n|---|---|\n| 1 | 2 |",
  "> quote\n>\n> more",
  "    indented\n\n    code",
  "``` not `a` fence",
  "a\r\n\r\n```\r\nb\r\n\r\nc\r\n```\r",
];

test("a message cut into blocks renders as it does whole, however it was streamed", () => {
  const random = seeded(7);
  const parser = new MarkdownIt();
  for (let round = 0; round < 300; round++) {
    const text = Array.from({ length: 5 }, () => PARTS[random(PARTS.length)]).join("\n\n");
    const blocks = split([text]);
    expect(split([...text])).toEqual(blocks);
    expect(blocks.map((block) => parser.render(block)).join("")).toBe(parser.render(text));
  }
});

test("a paragraph is finished as soon as the next one begins", () => {
  expect(split(["one\n\nt"])).toEqual(["one\n\n", "t"]);
  expect(split(["```\na\n```\n"])).toEqual(["```\na\n```\n", ""]);
});

test("pieces cover the finished text, and a rewritten message shares none with the old one", () => {
  const pieces = new Pieces();
  const text = "A paragraph.\n\n".repeat(1000);
  const finished = () => pieces.all.flatMap(({ blocks }) => blocks).join("");
  for (let end = 0; end < text.length; end += 7) pieces.advance(text.slice(0, end));
  pieces.advance(`${text}Last`);
  expect(finished()).toBe(text);
  expect(pieces.all.length).toBeLessThan(10);
  const oldKeys = pieces.all.map(({ key }) => key);
  pieces.advance("Another plan.\n\nLast");
  expect(finished()).toBe("Another plan.\n\n");
  expect(oldKeys).not.toContain(pieces.all[0].key);
});

test("HTML stays text, scripts are no links, and images are not loaded", () => {
  expect(html(["<b onclick=x>a</b>"])).toBe("<p>&lt;b onclick=x&gt;a&lt;/b&gt;</p>\n");
  expect(html(["[a](javascript:alert(1))"])).not.toContain("<a");
  expect(html(["![a](https://example.org/a.png)"])).toContain(">Image: a</a>");
  expect(html(["See main.rs.\n\n[1]: source"])).toBe("<p>See main.rs.</p>\n<p>[1]: source</p>\n");
});
