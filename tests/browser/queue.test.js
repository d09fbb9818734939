// Messages written during a turn: the agent gets what the screen showed.

import { expect, test } from "vitest";
import { id, openOnMock, Tab } from "../support/browser.js";

const EDITOR = "[aria-label='Queued message']";
const turns = {
  wait: ({ signal, cancelled }) => Promise.race([signal("end"), cancelled()]),
  ask: async ({ ask, signal }) => {
    await ask({ title: "Fetch a page", kind: "fetch" });
    await signal("end");
  },
};

async function withQueued(...texts) {
  const opened = await openOnMock({ turns });
  await opened.tab.send("wait");
  await expect.poll(() => opened.box.prompts()).toEqual([["wait"]]);
  for (const text of texts) await opened.tab.send(text);
  return opened;
}

async function edit(tab) {
  await tab.click(`${id("queue-item")} [aria-label=Edit]`);
  await tab.hasFocus(EDITOR);
}

test("the queue waits for an edit that the turn's end overtakes", async () => {
  const { box, tab } = await withQueued("use tabs");
  await edit(tab);
  await tab.page.keyboard.type(", no: spa");
  box.signal("end");
  await tab.idle();
  await tab.shows(".queue", "waiting for your edit");
  await tab.screenshot("queue-edit");
  await tab.page.keyboard.type("ces");
  await tab.press("Enter");
  await expect.poll(() => box.prompts()).toEqual([["wait"], ["use tabs, no: spaces"]]);
  await tab.hasFocus(id("composer"));
});

test("a half-made edit outlasts another thread, a reload and a crash, and Esc drops it", async () => {
  const started = await withQueued("one");
  let { tab } = started;
  await edit(tab);
  await tab.page.keyboard.type(" and a half");
  await tab.press("Alt+t");
  await tab.shows("h1", "New thread");
  await tab.click("button[title=wait]");
  expect(await tab.value(EDITOR)).toBe("one and a half");
  await tab.reload();
  expect(await tab.value(EDITOR)).toBe("one and a half");
  tab = await tab.crash();
  expect(await tab.value(EDITOR)).toBe("one and a half");

  await tab.page.locator(EDITOR).press("Escape");
  await tab.shows(id("queue-item"), /^one$/);
  await expect.poll(() => tab.core.call("unsent_list", { threadId: started.thread.id })).toEqual({});
  expect(started.box.prompts()).toEqual([["wait"]]);
});

test("one click on Stop and send takes an edit as it stands, and an erased message is removed", async () => {
  const { box, tab } = await withQueued("erase me", "keep");
  await edit(tab);
  await tab.press("Control+a", "Backspace");
  await tab.click(`${id("queue-item")}:last-child [aria-label=Edit]`);
  await tab.hasFocus(`${id("queue-item")}:last-child textarea`);
  await tab.page.keyboard.type(" this");
  await tab.click(id("queue-send"));
  await expect.poll(() => box.prompts()).toEqual([["wait"], ["keep this"]]);
  await tab.lacks(id("toast", "[data-level=error]"));
});

test("a reason says that it waits, and goes without a message that Stop held", async () => {
  const { box, thread, tab } = await withQueued("held");
  await tab.click(id("stop"));
  await tab.idle();
  await tab.send("ask");
  await thread.decide("reject_once", { reason: "Not that page" });
  await tab.shows(".reason", /waits.*Not that page/);
  await tab.shows(id("queue-item"), /held\s+Held\s+Not that page/);
  await tab.screenshot("queue-reason");
  box.signal("end");
  await tab.shows("[data-kind=agent]", "You said: Not that page");
  await tab.idle();
  expect(box.prompts()).toEqual([["wait"], ["ask"], ["Not that page"]]);
  expect(await tab.texts(id("queue-item"))).toEqual(["held"]);
  expect((await tab.texts(".reason")).join()).not.toContain("waits");
});

/** A double click whose second half comes after the page has changed, as a person's does. */
async function clickTwice(tab, selector, changed) {
  await tab.page.locator(selector).hover();
  for (const clickCount of [1, 2]) {
    await tab.page.mouse.down({ clickCount });
    await tab.page.mouse.up({ clickCount });
    if (clickCount === 1) await changed();
  }
}

test("a double click stops no turn and removes one message, which Undo puts back", async () => {
  const { box, tab } = await openOnMock({ turns });
  await tab.type(id("composer"), "wait");
  await clickTwice(tab, id("send"), () => tab.appears(id("stop")));
  await tab.type(id("composer"), "one");
  await clickTwice(tab, id("send"), () => tab.lacks(id("send")));
  await tab.send("two");
  await clickTwice(tab, `${id("queue-item")}:last-child [aria-label=Remove]`, () => tab.shows(".queue", "1 queued"));
  await tab.click("role=button[name='Undo']");
  await tab.shows(".queue", "2 queued");
  box.signal("end");
  await expect.poll(() => box.prompts()).toEqual([["wait"], ["one\n\ntwo"]]);
  expect(box.sent("session/cancel")).toEqual([]);
});

test("an edit opens on one screen only, and another can take it over", async () => {
  const { box, core, tab } = await withQueued("one");
  const other = await Tab.open(core);
  await other.type(id("composer"), "mine");
  await edit(tab);
  await tab.page.keyboard.type(" more");
  await other.shows(id("queue-item"), "Being edited elsewhere");
  await other.hasFocus(id("composer"));
  const threadId = (await core.call("threads_list"))[0].id;
  await expect.poll(async () => Object.values(await core.call("unsent_list", { threadId }))).toEqual(['"one more"']);
  await other.click("[aria-label='Edit here']");
  await other.page.locator(EDITOR).press("Enter");
  box.signal("end");
  await expect.poll(() => box.prompts()).toEqual([["wait"], ["one more"]]);
});
