import MarkdownIt from "markdown-it";
import { expect, test, vi } from "vitest";
import { BlockSplitter } from "../../ui/src/markdown/blocks";
import { gatherDefinitions } from "../../ui/src/markdown/definitions";
import { GrowingBlock } from "../../ui/src/markdown/growing";
import { markdown } from "../../ui/src/markdown/parser";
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
  holder.append(renderBlocks(blocks, gatherDefinitions(markdown, blocks)));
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

test.each([
  ["- [x] a\n- [ ] b\n- [y] c", '<li class="task done">a</li>\n<li class="task">b</li>\n<li>[y] c</li>'],
  ["> [!note]\n> a", '<blockquote class="alert note">\n<p>a</p>'],
  ["|a|\n|-|\n|b<BR/>c `<br>`|", "<td>b<br>\nc <code>&lt;br&gt;</code></td>"],
  ["**注意：**这里", "<strong>注意：</strong>这里"],
  ["$x_1$ and \\(y\\)", '<code class="math">x_1</code> and <code class="math">y</code>'],
  ["\\[\na<b\n\\]", '<code class="math displayed">a&lt;b</code>'],
  ["So:\n$$\na\n=\n- b\n$$", '<code class="math displayed">a\n=\n- b</code>'],
  ["\\[1\\] and `$a$`", "<p>[1] and <code>$a$</code></p>"],
  ["```math\na\n```", '<code class="math displayed">a</code>'],
  ["$5 and $6, $5-$10, $PATH:$HOME", "<p>$5 and $6, $5-$10, $PATH:$HOME</p>"],
  ...[`\${a}_\${b}_\${c}`, "$HOME/$USER", `$a/\${b}`, "$(pwd)/$(date)", `\${a:-x}$`].map((text) => [
    text,
    `<p>${text}</p>`,
  ]),
  ["[a][B]\n\n[b]: https://b.org 'B'\n[c]: unused", /<a href="https:\/\/b.org".*>a<\/a><\/p>\n<p>\[c\]: unused/],
  ["[a][b]\n\n[b]: javascript:x", "<p>[a][b]</p>\n<p>[b]: javascript:x</p>"],
  ["[a][b]\n\n```\n[b]: https://b.org\n```", "<p>[a][b]</p>"],
  ["a[^1] [^a-z]\n\n[^1]: b", 'a<em class="footnote">1</em> [^a-z]</p>\n<p><em class="footnote">1</em> b'],
])("%j is read as on GitHub", (text, expected) => {
  expect(html(split([text]))).toMatch(expected);
});

const OPEN_PARTS = [
  "Intro **bold**",
  "### Title",
  "- a\n- b\n  - c\n  - d\n- e",
  "3. a\n4. b\n   ```\n   - x\n   ```\n5. c",
  "* a\r\n* b\r\n* c",
  "| a | b |\n|:-|-:|\n| 1 | 2 |\n| 3 | 4 |\n| 5 | 6 |\n",
  "> - a\n> - b",
];

test("a block that streams ends up as it renders whole, however it was cut", () => {
  const random = seeded(11);
  // Whether a list's items are paragraphs depends on those still to come, and looks the same.
  const shape = (html) => html.replace(/<\/?p>/g, "").replace(/\s*(<[^>]*>)\s*/g, "$1");
  for (let round = 0; round < 40; round++) {
    const parts = Array.from({ length: 3 }, () => OPEN_PARTS[random(OPEN_PARTS.length)]);
    const text = parts.join("\n");
    const root = document.createElement("div");
    const block = new GrowingBlock(root);
    for (let end = 0; end < text.length; end += 1 + random(12)) block.advance(text.slice(0, end));
    block.advance(`${text}\n`);
    expect(shape(root.innerHTML), text).toBe(shape(html([text])));
  }
});

test.each([
  ["list", "", (row) => `- item ${row}\n`],
  ["table", "| a |\n|---|\n", (row) => `| ${row} |\n`],
])("each further row of a streaming %s costs the same", (_, head, row) => {
  const parse = vi.spyOn(markdown, "parse");
  const block = new GrowingBlock(document.createElement("div"));
  let text = head;
  for (let index = 0; index < 100; index++) block.advance((text += row(index)));
  expect(Math.max(...parse.mock.calls.map(([source]) => source.length))).toBeLessThan(50);
  parse.mockRestore();
});

test("words are added to a streaming block where they belong, with no parsing", () => {
  const parse = vi.spyOn(markdown, "parse");
  for (const start of ["Some **bold** ", "- a\n- b ", "| a | b |\n|-|-|\n| c ", "> - `code` "]) {
    const root = document.createElement("div");
    const block = new GrowingBlock(root);
    block.advance(start);
    parse.mockClear();
    block.advance(`${start}and more, `);
    block.advance(`${start}and more, words`);
    expect(parse).not.toHaveBeenCalled();
    expect(root.innerHTML.replaceAll("\n", "")).toBe(html([`${start}and more, words`]).replaceAll("\n", ""));
  }
  parse.mockRestore();
});
