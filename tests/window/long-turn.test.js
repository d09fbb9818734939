// The three screens of a turn, with real agents at work.

import { expect, test } from "vitest";
import { CHANGED_FILES, longTurn, MOVE } from "../agents/long-turn.js";
import { install } from "../agents/recipes.js";
import { Sandbox } from "../support/sandbox.js";
import { id, Key, Window } from "../support/window.js";

/** What the user sees once a question can be allowed, or that the turn is over. */
function look() {
  const find = (name, more = "") => document.querySelector(`[data-testid=${name}]${more}`);
  if (find("thread-view", "[data-phase=idle]")) return { isOver: true };
  find("more-to-read")?.click();
  const allow = find("decision-option", "[data-kind=allow_once]:enabled");
  if (!allow) return null;
  const { left, bottom } = allow.getBoundingClientRect();
  globalThis.lastAllow = allow;
  return {
    title: document.querySelector(".decision-title").innerText,
    request: find("request").innerText,
    step: find("pinned-plan")?.innerText,
    place: `${Math.round(left)} ${Math.round(bottom)}`,
    diffsAbove: document.querySelectorAll("[data-testid=transcript] [data-testid=diff]").length,
    isFollowing: !find("jump-to-latest"),
  };
}

test.each(["claude", "codex"])("a long turn of the real %s is answered, followed and reviewed", async (agent) => {
  const box = await install(new Sandbox(), agent);
  const prompt = longTurn(box);
  const window = await Window.open(box);
  await window.pick(`acp:${agent}`);
  await window.send(prompt);

  const questions = [];
  for (;;) {
    let seen;
    await expect.poll(async () => (seen = await window.run(look))).not.toBe(null);
    if (seen.isOver) break;
    questions.push(seen);
    if (questions.length === 3) await window.screenshot(`${agent}-long-edit`);
    if (seen.request.includes("git mv")) await window.screenshot(`${agent}-long-command`);
    await window.keys([Key.Alt, "y"]);
    await expect.poll(() => window.run(() => globalThis.lastAllow.isConnected)).toBe(false);
  }

  const edits = questions.filter(({ title }) => title.startsWith("Wants to change"));
  expect(edits).toHaveLength(12);
  for (const { title, request, step } of edits) {
    expect(request).toContain(`function ${title.match(/(\w+)\.js$/)[1]}Total`);
    expect(request).toContain("item.cents");
    expect(step).toMatch(/Switch the modules to cents\s+1 of 4 done/);
  }
  const move = questions.find(({ request }) => request.includes(MOVE));
  expect(move.request).toMatch(/\/project\s*$/);
  // Codex's adapter passes a command's description on only in ACP 2.
  if (agent === "claude") expect(move.request).toContain("The agent says: Rename the page on prices");
  expect(questions.filter(({ diffsAbove }) => diffsAbove > 0)).toEqual([]);
  expect(new Set(questions.map(({ place }) => place)).size).toBe(1);
  expect(questions.filter(({ isFollowing }) => !isFollowing)).toEqual([]);

  await window.shows("[data-kind=tool]:has([data-status=failed])", /Exit status 3.*1 test failed/s);
  await window.shows("[data-kind=agent]", "now add up cents");
  await window.screenshot(`${agent}-long-end`);
  await window.click(id("review"));
  await window.shows(id("changes-summary"), `${CHANGED_FILES} files`);
  // WebDriver would scroll the tree first, and a virtual list takes no click while it scrolls.
  const cart = id("changed-file", '[data-path="src/billing/cart.js"]');
  await window.appears(cart);
  await window.run((cart) => document.querySelector(cart).click(), cart);
  await window.shows(id("top-title"), "cart.js");
  await window.shows('[data-file="src/billing/checkout.js"] .diff-line.added', "item.cents");
  await window.screenshot(`${agent}-long-review`);
  expect((await window.texts(id("top-title")))[0]).toContain("cart.js");

  await window.keys([Key.Ctrl, "d"]);
  await window.run(() => document.querySelector("[data-testid=transcript]").focus());
  await window.keys(Key.Home);
  await window.shows(id("run"), /Read \d+ files/);
  await window.screenshot(`${agent}-long-start`);
});
