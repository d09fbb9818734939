import { test } from "vitest";
import { id, openOnMock } from "../support/browser.js";

const turns = { go: ({ ask }) => ask({ title: "Fetch a page", kind: "fetch" }).then(() => {}) };

test("when the control that was used goes away, the composer gets the focus", async () => {
  const { tab } = await openOnMock({ turns });
  await tab.send("go");
  await tab.decide("allow_once");
  await tab.hasFocus(id("composer"));
  await tab.idle();

  await tab.send("go");
  await tab.answerable();
  await tab.page.locator(id("decision-option", "[data-kind=allow_once]")).press("Enter");
  await tab.hasFocus(id("composer"));
  await tab.screenshot("browser");
});

test("a dialog hands the focus back to what opened it", async () => {
  const { tab } = await openOnMock();
  await tab.click(".sidebar-search");
  await tab.hasFocus("[role=dialog] input");
  await tab.press("Escape");
  await tab.hasFocus(".sidebar-search");
});
