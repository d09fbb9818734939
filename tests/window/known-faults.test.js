// Faults that users of other ACP clients have met in the window, where no test of a feature already covers them.

import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { id, Key, Window } from "../support/window.js";

async function open(script) {
  const box = new Sandbox().mock(script);
  const window = await Window.open(box);
  await window.pick("acp:mock");
  return { box, window };
}

test("a long silence is told and explained, an ignored Stop offers a restart, and Escape never allows", async () => {
  const options = [{ optionId: "y", name: "Yes", kind: "allow_once" }];
  const { box, window } = await open({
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
  const { box, window } = await open({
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
