import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";

test("the switch says what the sandbox means, and what was set aside waits for the user", async () => {
  const go = async ({ write, run, ws, out }) => {
    await run("echo tested");
    await write(`${out}/notes.txt`, "");
    await write(`${ws}/.mcp.json`, "{}\n");
  };
  const { box, tab } = await openOnMock({ turns: { go }, log: "/dev/null" });
  expect(await tab.texts(id("sandbox"))).toEqual([""]);
  await tab.click(id("sandbox"));
  await tab.shows(".sandbox", "The network stays open");
  await tab.click("role=switch");
  await tab.shows(id("sandbox"), "Sandboxed");
  await tab.screenshot("sandbox-switch");
  await tab.press("Escape");
  await tab.send("go");
  await tab.appears(id("set-aside"));
  await tab.shows(id("transcript"), "read-only in the sandbox");
  await tab.screenshot("sandbox-set-aside");
  await tab.click('role=button[name="Put it in place"]');
  await expect.poll(() => box.read(".mcp.json")).toBe("{}\n");
});
