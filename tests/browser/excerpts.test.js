import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";

const text = `FIRST\n\n${Array.from({ length: 12_000 }, (_, index) => `Paragraph ${index} of many.\n\n`).join("")}LAST`;
const open = () =>
  openOnMock({ values: { text }, turns: { huge: ({ say, text }) => say(text) } }, ({ thread }) => thread.turn("huge"));

test("a huge reply opens as its two ends, is copied whole, and shows more on request", async () => {
  const { tab } = await open();
  await tab.shows(".excerpt", /^FIRST.*Show more \([\d,]+ characters folded\).*LAST$/s);
  await tab.screenshot("excerpt");
  await tab.click("[aria-label='Copy as Markdown']");
  await tab.appears("[aria-label=Copied]");
  expect((await tab.run(() => navigator.clipboard.readText())) === text).toBe(true);
  await tab.click("button.more");
  await tab.shows("[data-kind=agent]", "Paragraph 3000 of");
});

test("a match in the part that was not read is found", async () => {
  const { tab } = await open();
  await tab.appears(".excerpt");
  await tab.press("Control+F");
  await tab.type(`${id("find")} input`, "Paragraph 7000 of");
  const found = () => tab.run(() => [...(CSS.highlights.get("found-current") ?? [])].map(String));
  await expect.poll(found).toEqual(["Paragraph 7000 of"]);
});
