// The Changes panel with many files, and what it says of the disk.

import { expect, test } from "vitest";
import { LINES, shell } from "../support/review.js";
import { id, Key, openOnMock } from "../support/window.js";

const source = (name) => `/*
 * The ${name} module.
 *
 * It will return the old total for every cart.
 *
 */
${Array.from({ length: 30 }, (_, at) => `export const ${name}${at} = (cart) => cart.items[${at}];`).join("\n")}
export const version = "old";
`;

async function turnOf(box, window, command) {
  box.write("../out/command", command);
  const before = box.prompts().length;
  await window.send("shell");
  await expect.poll(() => box.prompts().length).toBe(before + 1);
  await window.idle();
}

const widthOf = (window, selector) =>
  window.run((selector) => Math.round(document.querySelector(selector).getBoundingClientRect().width), selector);
const scrollBy = (window, top) =>
  window.run((top) => document.querySelector("[data-testid=diffs]").scrollBy({ top }), top);

test("twenty files are one scroll, with a tree, a title that stays, find, and colours from the whole file", async () => {
  const { box, window } = await openOnMock({ turns: { shell } });
  const deep = "src/checkout/payment/providers/international/gateways/adapters/legacy";
  for (let n = 10; n < 29; n++) box.write(`${n < 20 ? "src/cart" : deep}/part${n}.js`, source(`part${n}_`));
  box.write("package-lock.json", '{ "version": "old" }\n');
  await turnOf(box, window, "find . -type f | xargs sed -i s/old/new/");
  await window.click(id("review"));
  await window.shows(id("top-title"), /package-lock.json.*Lock file/s);
  await window.shows('[data-file="src/cart/part10.js"] .added .hljs-comment', "return");
  await window.lacks('[data-file="package-lock.json"] .diff-line');
  await window.screenshot("review-narrow");

  await window.click("aria/Fill the window");
  await window.appears(id("changed-file", '[data-path="src/cart/part10.js"][data-mark=seen]'));
  await window.appears(id("changed-file", '[data-path="src/cart/part19.js"][data-mark=unseen]'));
  await window.screenshot("review-wide");
  await window.click(id("changed-file", `[data-path="${deep}/part21.js"]`));
  await window.shows(id("top-title"), "part21.js");
  await window.shows(`[data-file="${deep}/part21.js"]`, "The part21_ module");
  await scrollBy(window, 120);
  await window.appears(`[data-file="${deep}/part21.js"] [data-hunk="1"][data-current=true]`);
  await window.shows(id("top-title"), "part21.js");
  await window.click(`[data-file="${deep}/part21.js"] .diff-fold`);
  await window.shows(id("diffs"), "part21_12 =");

  await window.run(() => document.querySelector("[data-testid=diffs]").focus());
  await window.keys([Key.Ctrl, "f"]);
  await window.type(`${id("find-in-changes")} input`, "PART15_ mod");
  await window.shows(id("find-in-changes"), /1 of 1\s*$/);
  await window.shows('[data-file="src/cart/part15.js"][data-found] .found', "part15_ mod");
  await window.lacks(id("find"));
  await window.appears(id("changed-file", '[data-path="src/cart/part14.js"][data-mark=unseen]'));
  await window.screenshot("review-find");
  await window.keys(Key.Escape);

  await window.click("aria/Show the conversation too");
  const before = await widthOf(window, id("panel"));
  await window.browser.$(".panel > .divider").dragAndDrop({ x: -100, y: 0 });
  await expect.poll(() => widthOf(window, id("panel"))).toBeGreaterThan(before + 90);
});

test("the last turn is the last one, and shows a rewind; Revert all leaves kept hunks; a rewind owns up", async () => {
  const { box, window } = await openOnMock({ turns: { shell } });
  box.write("a.txt", LINES);
  await turnOf(box, window, "sed -i 's/one/ONE/; s/nine/NINE/' a.txt; echo new > b.txt");
  await window.click(id("review"));
  await window.click(`[data-file="a.txt"] [data-hunk="0"] ${id("keep-hunk")}`);
  await window.click(`[data-file="b.txt"] ${id("keep-hunk")}`);
  await window.appears(id("changed-file", '[data-path="b.txt"][data-mark=kept]'));
  await window.click("button=Revert all…");
  await window.shows(id("revert-file", '[data-path="a.txt"]'), "Leaves the hunks that you kept.");
  await window.click(id("confirm-revert"));
  await expect.poll(() => box.read("a.txt")).toBe(LINES.replace("one", "ONE"));

  await window.lacks("[role=dialog]");
  await window.click(id("rewind"));
  await window.shows(id("revert-file", '[data-path="b.txt"]'), "Will be deleted. You had kept it.");
  await window.click(id("confirm-revert"));
  await window.shows(id("changes-summary"), "0 files");
  await window.shows(id("top-title"), /a.txt\s+Reverted/);
  await window.lacks(`${id("diffs")} .diff-line`);

  await window.lacks("[role=dialog]");
  await window.click("button=Whole thread");
  await window.turn("hello");
  await window.click("button=Last turn");
  await window.shows(id("panel"), "The last turn changed no files.");
});

test("a running turn's edits show as they are made, and comments go by themselves and leave the draft", async () => {
  const { box, window } = await openOnMock({
    settings: { writePolicy: "direct" },
    turns: {
      go: async ({ write, signal, ws }) => {
        for (const name of ["a", "b"]) await write(`${ws}/${name}.txt`, `Text of ${name}\n`);
        await signal("end");
      },
    },
  });
  await window.keys([Key.Ctrl, "d"]);
  await window.send("go");
  await window.shows(id("panel"), /2 files so far.*Text of a.*Text of b/s);
  await window.screenshot("review-running");
  box.signal("end");
  await window.idle();
  await window.shows(id("changes-summary"), /2 files\s+\+2/);
  await window.shows(id("diffs"), "Text of a");

  await window.type(id("composer"), "half a thought");
  await window.keys([Key.Alt, "c"]);
  await window.type(".line-comment textarea", "Say more");
  await window.keys(Key.Enter);
  await window.click(id("send-comments"));
  await expect.poll(() => box.prompts()[1]?.join("\n")).toMatch(/Say more.*Please address my comments\.$/s);
  await window.idle();
  await window.browser.refresh();
  await expect.poll(() => window.value(id("composer"))).toBe("half a thought");
});
