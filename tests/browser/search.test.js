// Search and Find lead to what they count, and mark it.

import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";

const STATUS = `${id("find")} [role=status]`;

/** The current match's text, if nothing hides or covers it. */
const marked = (tab) =>
  tab.run(() => {
    const [range] = CSS.highlights.get("found-current") ?? [];
    const { left, top, width, height } = range?.getClientRects()[0] ?? {};
    const there = range && document.elementFromPoint(left + width / 2, top + height / 2);
    return there && range.intersectsNode(there) && there.closest("[data-entry-id]") ? String(range) : null;
  });

async function retype(tab, key, query) {
  await tab.press(key);
  await tab.hasFocus("input");
  await tab.press("Control+a");
  await tab.page.keyboard.insertText(query);
}

function long({ params, say, tool }) {
  const name = params.prompt.at(-1).text;
  for (let step = 0; step < 120; step++) {
    say(`${"A line.\n\n".repeat(step % 7)}Found ${name}${step}x.`);
    tool({ toolCallId: `t${step}`, kind: "read", status: "completed" });
  }
}

test("a hit in another thread opens that thread at the hit, marked until Esc", async () => {
  const { tab } = await openOnMock({ turns: { apple: long, pear: long } }, async ({ core, thread }) => {
    await thread.turn("apple");
    await (await core.newThread()).turn("pear");
  });
  for (const word of ["pear3x", "apple60x", "pear119x", "apple110x", "pear62x", "apple0x", "apple90x"]) {
    await retype(tab, "Control+Shift+f", word);
    await tab.shows("[role=option]", word);
    await tab.press("Enter");
    await expect.poll(() => marked(tab), { message: word }).toBe(word);
  }
  await tab.press("Escape");
  await expect.poll(() => tab.run(() => CSS.highlights.size)).toBe(0);
});

test("Find reads what is shown, the first line and later messages too, and Esc ends it without the turn", async () => {
  const turns = {
    "first line": async ({ say, signal, cancelled }) => {
      say("This is **very** important: see [the guide](https://example.org/secret). **注意：**这里 $x_1$\n\n");
      await signal("more");
      say("It is very important again.");
      return cancelled();
    },
  };
  const { box, tab } = await openOnMock({ turns });
  await tab.send("first line");
  await tab.shows(".markdown", "important");
  for (const query of ["first", "注意：这里", "is very important"]) {
    await retype(tab, "Control+f", query);
    await expect.poll(() => marked(tab)).toBe(query);
    await tab.shows(STATUS, "1 of 1");
  }
  box.signal("more");
  await tab.shows(STATUS, "1 of 2");
  await tab.screenshot("find");
  await retype(tab, "Control+f", "secret");
  await tab.shows(STATUS, "No matches");
  await retype(tab, "Control+f", "x_1");
  await expect.poll(() => marked(tab)).toContain("x");

  await tab.click(id("composer"));
  await tab.press("Escape");
  await tab.lacks(id("find"));
  expect(await tab.run(() => CSS.highlights.size)).toBe(0);
  await tab.send("queued");
  expect(box.sent("session/cancel")).toEqual([]);
});

test("a match deep in a call's output or diff is unfolded and brought into view", async () => {
  const go = ({ ws, tool, say }) => {
    const lines = (word) =>
      Array.from({ length: 400 }, (_, line) => `${line === 300 ? word : "line"} ${line}\n`).join("");
    const output = { type: "content", content: { type: "text", text: lines("marmalade") } };
    tool({ toolCallId: "read", kind: "read", status: "completed", content: [output] });
    const diff = { type: "diff", path: `${ws}/a.txt`, oldText: null, newText: lines("quince") };
    tool({ toolCallId: "edit", kind: "edit", status: "completed", content: [diff] });
    say("Done.");
  };
  const { tab } = await openOnMock({ turns: { go } }, ({ thread }) => thread.turn("go"));
  for (const word of ["marmalade", "quince"]) {
    await retype(tab, "Control+f", word);
    await expect.poll(() => marked(tab), { message: word }).toBe(word);
  }
});
