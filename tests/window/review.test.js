import { expect, test } from "vitest";
import { install } from "../agents/recipes.js";
import { LINES, shell } from "../support/review.js";
import { Sandbox } from "../support/sandbox.js";
import { id, Key, openOnMock, Window } from "../support/window.js";

const CART = `import { taxFor } from "./tax.js";

export function subtotal(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  return sum;
}

export function shipping(items) {
  return subtotal(items) > 50 ? 0 : 4.9;
}

export function total(items, country) {
  const net = subtotal(items) + shipping(items);
  return net + taxFor(country, net);
}
`;

test("the real Gemini CLI: one hunk of what its shell did is reverted, and its edit is altered before the write", async () => {
  const box = (await install(new Sandbox(), "gemini")).write("cart.js", CART);
  const window = await Window.open(box);
  await window.pick("acp:gemini");
  await window.send("run sed -i 's/item.price/item.price * item.count/; s/> 50/> 75/' cart.js");
  await window.decide("allow_once");
  await window.shows(id("review"), /1 file changed\s+\+2 −2\s+Review/);
  await window.click(id("review"));
  await window.shows(`${id("panel")} .diff-line.added`, "> 75");
  await window.screenshot("changes");
  await window.click(`[data-hunk="1"] ${id("revert-hunk")}`);
  await window.shows("[data-kind=restore]", "You reverted 1 hunk in cart.js.");
  const counted = CART.replace("item.price", "item.price * item.count");
  expect(box.read("cart.js")).toBe(counted);
  await window.keys([Key.Ctrl, "d"]);

  const proposal = counted.replace("let sum = 0", "var sum = 0").replace("4.9", "5.9");
  await window.type(id("composer"), `write ${box.path("cart.js")} ${proposal.replaceAll("\n", "\\n")}`);
  await window.keys(Key.Enter);
  await window.click('[data-asking=true] [data-hunk="0"] input');
  await window.shows(id("decision"), "Allow 1 of 2 hunks");
  await window.screenshot("hunks");
  await window.click(id("edit-proposal"));
  await expect.poll(() => window.value(".proposal textarea")).toBe(counted.replace("4.9", "5.9"));
  await window.browser.$(".proposal textarea").addValue("// checked");
  await window.screenshot("proposal");
  await window.click("button=Write this");
  await window.shows("[data-kind=tool]", "You altered this before it was written");
  await window.idle();
  expect(box.read("cart.js")).toBe(`${counted.replace("4.9", "5.9")}// checked`);
});

test("changes are walked, kept and commented from the keyboard; a rewind is previewed and undone; a branch starts", async () => {
  const { box, window } = await openOnMock({ turns: { shell } });
  box
    .write("a.txt", LINES)
    .write("b.txt", LINES)
    .write("../out/command", "sed -i 's/one/ONE/; s/nine/NINE/' *.txt; echo new > c.txt");
  await window.turn("shell");
  await window.keys([Key.Ctrl, "d"]);
  await window.shows(id("changes-summary"), "2 not yet seen");
  await window.appears('[data-hunk="0"][data-current=true]');
  await window.keys([Key.Alt, Key.ArrowUp]);
  await window.keys([Key.Alt, "k"]);
  await window.appears('[data-hunk="1"][data-current=true]');
  await window.keys([Key.Alt, "k"]);
  await window.appears(id("changed-file", '[data-path="a.txt"][data-mark=kept]'));
  await window.appears('[data-file="b.txt"] [data-hunk="0"][data-current=true]');
  await window.keys([Key.Alt, "c"]);
  await window.type(".line-comment textarea", "No shouting");
  await window.keys(Key.Enter);
  await window.shows(id("comments"), "b.txt:1 No shouting");
  await window.click("aria/Side by side");
  await window.keys([Key.Alt, Key.ArrowDown]);
  await window.appears(id("changed-file", '[data-path="b.txt"][data-mark=seen]'));
  await window.screenshot("side-by-side");

  box.write("b.txt", box.read("b.txt").replace("ONE", "mine"));
  await window.click(id("rewind"));
  await window.shows(id("revert-file", '[data-path="b.txt"]'), /cannot be merged.*mine/s);
  await window.screenshot("rewind");
  await window.click(id("confirm-revert"));
  await window.click(id("undo-restore"));
  expect([box.read("a.txt"), box.read("b.txt")?.includes("mine"), box.read("c.txt")]).toEqual([LINES, true, null]);
  await window.shows(id("confirm-revert"), "Restore 2 files");
  await window.click(id("confirm-revert"));
  await expect.poll(() => box.read("c.txt")).toBe("new\n");

  await window.click(id("branch"));
  await window.click("button=Start the thread");
  await window.shows("h1", "shell (edited)");
  expect(await window.value(id("composer"))).toBe("shell");
});

test("a diff that comes in parts has colours, and is whole to its last hunk", async () => {
  const { box, window } = await openOnMock({ turns: { shell } });
  box.write("big.js", Array.from({ length: 6000 }, (_, index) => `let line${index} = old\n`).join(""));
  box.write("../out/command", "sed -i '2~2s/old/new/' big.js; seq -f 'tail%g' 2500 >> big.js");
  await window.turn("shell");
  await window.click(id("review"));
  await window.shows(".diff-hunk", "1 of 3000");
  await window.shows(".added .hljs-keyword", "let");
  const atEnd = () => {
    const list = document.querySelector("[data-testid=diffs]");
    list.scrollTop = list.scrollHeight;
    return list.innerText;
  };
  await expect.poll(() => window.run(atEnd)).toMatch(/8500\s+\+\s+tail2500/);
});
