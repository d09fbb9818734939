import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";

test("the log follows an agent's traffic until the reader scrolls up", async () => {
  async function count({ say, sleep, cancelled }) {
    let isStopped = false;
    void cancelled().then(() => (isStopped = true));
    for (let step = 0; !isStopped; await sleep(20)) say(`step${step++} `);
  }
  const { tab } = await openOnMock({ turns: { count } });
  await tab.send("count");
  await tab.press("Control+Shift+L");
  await tab.shows(id("log-line"), /step1\d\d/);
  const lines = tab.page.locator(".log-lines");
  const scrolled = () => lines.evaluate(({ scrollTop, scrollHeight }) => ({ scrollTop, scrollHeight }));
  await lines.hover();
  await tab.page.mouse.wheel(0, -100_000);
  await tab.shows(id("log-line"), "initialize");
  const before = await scrolled();
  await expect.poll(async () => (await scrolled()).scrollHeight).toBeGreaterThan(before.scrollHeight + 500);
  await tab.shows(id("log-line"), "initialize");
});
