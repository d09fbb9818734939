// Markdown as agents write it, while it streams and once it is whole.

import { expect, test } from "vitest";
import { openOnMock } from "../support/browser.js";

/** Says each part, and waits between them for a signal that is the part's number. */
async function go({ parts, say, signal }) {
  for (const [index, part] of parts.entries()) {
    if (index > 0) await signal(String(index));
    say(part);
  }
}

async function reply(...parts) {
  const opened = await openOnMock({ values: { parts }, turns: { go } });
  const loaded = [];
  opened.tab.page.on("request", (request) => loaded.push(request.url()));
  await opened.tab.send("go");
  return { ...opened, loaded };
}

const fenced = (language, text) => `\`\`\`${language}\n${text}\n\`\`\`\n\n`;

test("a list and a table take their shape as they stream, and nothing heavy is loaded for them", async () => {
  const { box, tab, loaded } = await reply(
    "Steps:\n1. **one**\n2. two\n3. thr",
    "ee\n\n| a | b |\n|---|--:|\n| 1 | 2 |\n| 3 | 4 |\n| 5",
    " | 6 |\n",
  );
  await tab.shows(".markdown ol > li", /^one\ntwo\nthr$/);
  await tab.shows(".markdown li strong", "one");
  box.signal("1");
  await tab.shows(".markdown tbody > tr", /^1\s+2\n3\s+4\n5\s*$/);
  await tab.screenshot("streaming-table");
  box.signal("2");
  await tab.idle();
  await tab.shows(".markdown tbody > tr", /^1\s+2\n3\s+4\n5\s+6$/);
  expect(loaded.filter((url) => /diagram|typesetter/.test(url))).toEqual([]);
});

test("GitHub's flavour, formulas and diagrams are drawn under the app's CSP", async () => {
  const { tab } = await reply(
    [
      "- [x] Parse\n- [ ] Render\n\n> [!WARNING]\n> See [the guide][g].[^1]\n\n",
      "| Cell |\n|---|\n| one<br>two |\n\nIt costs $5 and $6, where $x_1$ and \\(y^2\\) hold.\n\n",
      "$$\n\\sum_{i=1}^n i = \\frac{n(n+1)}{2}\n$$\n\n",
      fenced("mermaid", "flowchart LR\n  A[Start<br>here] --> B{Ready?} -->|yes| C[Ship]"),
      "[g]: https://example.org/guide\n[^1]: Or the manual.",
    ].join(""),
  );
  await tab.shows(".markdown .alert a[href='https://example.org/guide']", "the guide");
  await tab.shows(".markdown p", "It costs $5 and $6, where");
  await expect.poll(() => tab.texts(".formula .katex")).toHaveLength(3);
  await expect.poll(() => tab.run(() => document.querySelector(".diagram img")?.naturalWidth)).toBeGreaterThan(0);
  expect((await tab.texts(".markdown")).join()).not.toMatch(/\[|<br>|flowchart/);
  await tab.screenshot("markdown");
  const picture = () => tab.page.locator(".diagram img").getAttribute("src");
  const light = await picture();
  await tab.page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(picture).not.toBe(light);
  await tab.click("role=button[name='Source']");
  await tab.shows(".code-block pre", "flowchart LR");
});

test("a diagram or formula that is wrong, or asks for more than a picture, loads nothing and stays readable", async () => {
  const { tab, loaded } = await reply(
    [
      fenced("mermaid", "flowchart LR\n  A --> ["),
      fenced("mermaid", 'flowchart LR\n  A@{ img: "http://127.0.0.1:1/a.png" }'),
      fenced("mermaid", '%%{init: {"securityLevel": "loose"}}%%\nflowchart LR\n  A\n  click A "javascript:ran=1"'),
      "$\\frac{1$ and $\\href{javascript:ran=1}{x} \\includegraphics{http://127.0.0.1:1/b.png}$",
    ].join(""),
  );
  await tab.shows(".undrawn", "cannot be drawn");
  await tab.shows(".code-block pre", "A --> [");
  await tab.appears(".formula");
  await tab.shows("code.math", "\\frac{1");
  await tab.page.locator(".diagram img").last().click();
  expect(await tab.texts(".markdown :is(a, svg, .formula img), body > [id*=diagram]")).toEqual([]);
  expect(await tab.run(() => "ran" in globalThis)).toBe(false);
  expect(loaded.filter((url) => url.includes(":1/"))).toEqual([]);
});

test("Copy gives a code block's exact text, however much of it is shown", async () => {
  const code = Array.from({ length: 1500 }, (_, line) => `const value${line} = "zero\u200bwidth";\t// ${line}`).join(
    "\n",
  );
  const { tab } = await reply(fenced("js", code));
  await tab.idle();
  await tab.shows(".code-block pre", "zero‹U+200B›width");
  await tab.click(".code-header button");
  await tab.shows(".code-header button", "Copied");
  expect(await tab.run(() => navigator.clipboard.readText())).toBe(code);
});

test("a file:// link opens its file, in a reply or as a block of its own", async () => {
  const link = ({ ws, say, update }) => {
    say(`[first](file://${ws}/a%20b.txt#L3)`);
    const content = { type: "resource_link", name: "second", uri: `file://localhost${ws}/c.txt` };
    update({ sessionUpdate: "agent_message_chunk", content });
  };
  const { box, tab } = await openOnMock({ turns: { link } });
  box.write("a b.txt", "one\ntwo\nthree\n").write("c.txt", "other");
  await tab.turn("link");
  await tab.click("role=link[name='first']");
  await tab.shows(".diff-line[data-selected=true]", "three");
  await tab.click("role=button[name='second']");
  await tab.shows(".viewer", /c.txt.*other/s);
});

test("a file's name in a sentence is a link that stays in its line", async () => {
  const { tab } = await openOnMock({ turns: { go: ({ say }) => say("See `src/money.js` for more.") } });
  await tab.turn("go");
  await tab.shows(".markdown a", "src/money.js");
  expect(await tab.run(() => getComputedStyle(document.querySelector(".markdown a")).display)).toBe("inline");
});
