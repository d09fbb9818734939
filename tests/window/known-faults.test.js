// Faults that users of other ACP clients have met in the window, where no test of a feature already covers them.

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
  await window.appears(id("decision"));
  await window.run(() => document.querySelector("[data-testid=decision-option]").focus());
  await window.keys(Key.Escape);
  await window.click(id("composer"));
  await window.keys(Key.Escape);
  await window.shows("[data-kind=agent]", "Answer: cancelled");
});

test("a huge message is not drawn whole, and what is typed while it streams goes out as typed", async () => {
  const { box, window } = await openOnMock({
    turns: {
      go: ({ say }) => {
        for (let n = 0; n < 400; n++) say(`\`\`\`js\n${`const line = ${n};\n`.repeat(240)}\`\`\`\n\n`);
        say("The end.");
      },
    },
  });
  const typed = "Vec<T> a <-> b & *c* `d`";
  await window.send("go");
  await window.type(id("composer"), typed);
  await window.idle();
  expect(await window.run(() => document.querySelectorAll("*").length)).toBeLessThan(20_000);
  await window.keys(Key.Enter);
  await window.shows("[data-kind=user]", typed);
  await expect.poll(() => box.prompts()).toEqual([["go"], [typed]]);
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

test("a jump to a search hit holds though a row above changes its height in the same frame", async () => {
  const many = ({ say, tool }) => {
    for (let n = 0; n < 40; n++) {
      say(n === 5 ? "A plum." : `Reply ${n}.`);
      tool({ toolCallId: `t${n}`, status: "completed" });
    }
  };
  const { window } = await openOnMock({ turns: { many } });
  await window.turn("many");
  await window.keys([Key.Ctrl, Key.Shift, "f"]);
  await window.type("[role=combobox]", "plum");
  await window.shows("[role=option]", "plum");
  // While the list takes itself to be scrolling, it makes up for nothing.
  await window.browser.pause(500);
  // The Latest button appears in the very task that jumps.
  await window.run(() => {
    const list = document.querySelector("[data-testid=transcript]");
    const isAbove = (row) => row.getBoundingClientRect().bottom < list.getBoundingClientRect().top;
    const above = [...list.querySelectorAll(".entry")].find(isAbove);
    const grow = () => {
      above.style.height = `${above.offsetHeight + 60}px`;
      // On a busy machine, the scroll event comes after the row has been measured.
      const late = { capture: true, signal: AbortSignal.timeout(300) };
      addEventListener("scroll", (event) => event.isTrusted && event.stopPropagation(), late);
    };
    new MutationObserver(grow).observe(list.parentElement, { childList: true });
  });
  await window.keys(Key.Enter);
  await window.browser.pause(1000);
  await window.shows("[data-kind=agent]", "A plum.");
  await window.appears(id("jump-to-latest"));
});
