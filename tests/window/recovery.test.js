// Going on after an agent hangs or the page dies.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { binary, ROOT, Sandbox } from "../support/sandbox.js";
import { DESKTOP, id, Key, openOnMock } from "../support/window.js";

test("a long silence is told and explained, an ignored Stop offers a restart, and Escape never allows", async () => {
  const options = [{ optionId: "y", name: "Yes", kind: "allow_once" }];
  const { box, window } = await openOnMock({
    values: { options },
    turns: {
      quiet: ({ never }) => console.error("quota used up") ?? never(),
      ask: async ({ ask, say, options }) => say(`Answer: ${await ask({ kind: "execute" }, options)}`),
    },
  });
  await window.send("quiet");
  await expect.poll(() => box.prompts()).toHaveLength(1);
  // Each look at the page moves its clock on by 40 minutes.
  const later = async () => {
    await window.run(() => {
      const now = Date.now;
      Date.now = () => now() + 40 * 60_000;
    });
    await window.browser.pause(600);
    return (await window.texts(id("turn-status"))).join();
  };
  await expect.poll(later).toMatch(/Nothing from mock for \d+m/);
  await window.click("button=Show its log");
  await window.shows(id("turn-status"), "quota used up");

  await window.click(id("composer"));
  await window.keys(Key.Escape);
  await window.click("button*=It is not stopping");
  await window.click("[role=dialog] [type=submit]");
  await window.idle();

  await window.send("ask");
  await window.appears(id("decision-option", ":enabled"));
  await window.run(() => document.querySelector("[data-testid=decision-option]:enabled").focus());
  await window.keys(Key.Escape);
  await window.click(id("composer"));
  await window.keys(Key.Escape);
  await window.shows("[data-kind=agent]", "Answer: cancelled");
});

// WebDriver's session would end with the page, so this one types as a person does.
test("a page whose process is killed comes back on the same thread", async () => {
  const box = new Sandbox().mock();
  await box.tiller(["run", "--model", "acp:mock", "hi"]);
  const env = { ...box.env, ...DESKTOP, TILLER_UI_DIR: join(ROOT, "ui", "dist") };
  box.spawn(binary("tiller"), [box.ws], { env, stdio: "ignore" });
  const xdotool = (...args) => spawnSync("xdotool", args, { encoding: "utf8" }).stdout.trim();
  const type = (word) => {
    const target = xdotool("search", "--onlyvisible", "--name", "^Tiller$");
    const focus = ["mousemove", "--window", target, "600", "200", "windowfocus", target];
    if (target) xdotool(...focus, "type", "--args", "1", word, "key", "Return");
    return box.prompts().join();
  };
  const sends = (word) => expect.poll(() => type(word), { interval: 500 }).toContain(word);
  await sends("before");
  process.kill(box.processes().find(({ command }) => command.includes("WebKitWebProcess")).pid, "SIGKILL");
  await sends("after");
  expect(await box.json(["threads"])).toHaveLength(1);
});
