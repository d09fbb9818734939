import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";

test("allowed edits fold with the reads between them, and a command's line says what it was for and how it ended", async () => {
  const go = async ({ tool, write, say, ws }) => {
    for (const name of ["a", "b"]) {
      tool({ toolCallId: name, kind: "read", status: "completed", locations: [{ path: `${ws}/${name}` }] });
      await write(`${ws}/${name}`, "new\n");
    }
    say("Now the commands.");
    const ran = (command, status, exit_code, description) => {
      const _meta = {
        terminal_output: { data: `${command} printed` },
        ...(exit_code !== undefined && { terminal_exit: { exit_code } }),
      };
      tool({ toolCallId: command, kind: "execute", status, rawInput: { command, description }, _meta });
    };
    ran("make all", "completed", 0, "Build the site");
    ran("make test", "failed", 2);
    ran("make serve", "failed", 143);
    ran("make watch", "completed");
  };
  const { tab } = await openOnMock({ turns: { go } });
  await tab.send("go");
  for (const name of ["a", "b"]) {
    await tab.shows(`${id("request")} .path`, name);
    await tab.decide("allow_once");
  }
  await tab.idle();
  await tab.shows(id("run"), "Read 2 files, changed 2 files");
  await tab.shows(".tool-head", /Build the site\s+make all.*Run make test\s+Exit status 2.*Run make serve\s+Ended/s);
  await tab.appears('button[title="Run make watch"][aria-expanded=false]');
  await tab.screenshot("turn-folded");
});

test("beside Changes, the agent and the mode stay readable, and the transcript lines up with the composer", async () => {
  const modes = { currentModeId: "edits", availableModes: [{ id: "edits", name: "Accept edits" }] };
  const models = { currentModelId: "m", availableModels: [{ modelId: "m", name: "Default (recommended)" }] };
  const go = ({ update }) =>
    update({ sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount: 1, currency: "USD" } });
  const { tab } = await openOnMock({ session: { modes, models }, turns: { go } });
  await tab.turn("go");
  await tab.appears(id("usage"));
  const edges = (selector) => {
    const { left, right } = document.querySelector(selector).getBoundingClientRect();
    return [left, right].map(Math.round);
  };
  expect(await tab.run(edges, ".prompt")).toEqual(await tab.run(edges, ".composer"));
  await tab.press("Control+d");
  await tab.appears(id("panel"));
  await tab.screenshot("composer-narrow");
  expect(await tab.run(edges, ".prompt")).toEqual(await tab.run(edges, ".composer"));
  for (const name of ["model-picker", "option-mode"]) {
    const cut = await tab.page.locator(`${id(name)} .clipped`).evaluate((each) => each.scrollWidth - each.clientWidth);
    expect(cut, name).toBe(0);
  }
});
