// Pairing, and what a browser has in place of the desktop.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ASKING } from "../support/asking.js";
import { id, openOnMock, Tab } from "../support/browser.js";

test("a device is paired from Settings, a used link pairs no other, and a revoked one is out at once", async () => {
  const { core, tab } = await openOnMock();
  expect(tab.page.url()).not.toContain("pair");
  await tab.press("Control+,");
  await tab.click(id("settings-tab", "[data-page=devices]"));
  await tab.click(id("pair"));
  await tab.shows(id("pairing-link"), "#pair=");
  await tab.screenshot("devices");
  const [link] = await tab.texts(id("pairing-link"));

  const second = await Tab.blank(core);
  await second.page.goto(new URL(link).origin);
  await second.type("[name=link]", link);
  await second.press("Enter");
  await second.appears(id("composer"));
  await expect.poll(() => tab.texts(id("device"))).toHaveLength(2);
  await tab.lacks(id("pairing-link"));
  expect(await second.context.cookies()).toEqual([]);

  const third = await Tab.blank(core);
  await third.page.goto(link);
  await third.shows(id("pairing"), "has been used");
  await third.screenshot("pairing");

  await tab.click(`${id("device")}:last-child button`);
  await second.shows(id("pairing"), "revoked");
  await second.lacks(id("composer"));
});

test("a project is chosen in the page, a thread is downloaded, and nothing offers an editor or a quit", async () => {
  const { box, tab } = await openOnMock({
    turns: {
      go: ({ say, tool, ws }) =>
        tool({ kind: "read", status: "failed", locations: [{ path: `${ws}/a.js` }] }) ?? say("See `src/a.js:3`."),
    },
  });
  await tab.turn("go");
  box.write("src/a.js", "1\n2\n3\n");
  await tab.click("[data-kind=agent] a");
  await tab.shows(".diff-line[data-selected=true]", "3");
  await tab.lacks("[aria-label*=editor]");
  await tab.click(id("thread-menu"));
  const [download] = await Promise.all([
    tab.page.waitForEvent("download"),
    tab.click("role=menuitem[name=/Markdown/]"),
  ]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([
    "go.md",
    expect.stringContaining("See `src"),
  ]);
  await tab.press("Control+k");
  await tab.shows("[role=listbox]", "Alt+T");
  expect((await tab.texts("[role=option]")).join()).not.toMatch(/Quit|Zoom/);
  await tab.press("Escape");

  box.write(`${box.home}/code/app/a`, "");
  await tab.click("[aria-label='Open a project']");
  await tab.click(`${id("folder")}:has-text("code")`);
  await tab.shows(id("folder"), "app");
  await tab.screenshot("folders");
  await tab.page.fill("[aria-label=Path]", "~/absent");
  await tab.press("Enter");
  await tab.shows("[role=dialog]", "cannot be opened");
  await tab.click(id("folder"));
  await tab.shows("[role=dialog]", "no folder in this one");
  await tab.click("text=Choose this folder");
  await tab.shows("header", /app\s+\/\s+New thread/);
});

test("two browsers show one thread: an answer clears both, and each keeps its own draft", async () => {
  const { core, thread, tab } = await openOnMock(ASKING);
  const other = await Tab.open(core);
  await other.type(id("composer"), "half a thought");
  await expect.poll(async () => (await thread.open()).draft).toBe("half a thought");
  await tab.send("run");
  await other.appears(id("decision"));
  await tab.decide("allow_once");
  await other.lacks(id("decision"));
  await other.shows("[data-kind=agent]", "y");
  expect(await other.value(id("composer"))).toBe("half a thought");
  await other.reload();
  expect(await other.value(id("composer"))).toBe("half a thought");
});
