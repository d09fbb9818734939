import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";

const SCRIPT = `printf 'Name: '; read name; stty -echo; printf 'Password: '; read secret
stty -icanon; printf '\\nKey? '; key=$(head -c 3 | od -An -tx1); echo "$name,$secret,$key" > got`;

test("a command gets each key, and what it does not echo is nowhere on the page", async () => {
  const { box, tab } = await openOnMock({ values: { SCRIPT }, turns: { go: ({ run, SCRIPT }) => run(SCRIPT) } });
  await tab.send("go");
  await tab.decide("allow_once");
  await tab.shows(id("screen"), "Name:");
  await tab.type(id("terminal-input"), "Adx");
  await tab.press("Backspace", "a");
  await tab.shows(id("screen"), /^Name: Ada$/);
  await tab.press("Enter");
  await tab.shows(id("screen"), "Password:");
  await tab.page.keyboard.type("hunter2");
  expect(await tab.value(id("terminal-input"))).toBe("");
  await tab.press("Enter");
  await tab.shows(id("screen"), /^Name: Ada\nPassword:\nKey\?$/);
  await tab.screenshot("terminal-keys");
  await tab.press("ArrowDown");
  await expect.poll(() => box.read("got")).toBe("Ada,hunter2, 1b 5b 42\n");
});
