// What real agents do after their turn: Claude wakes when a background command ends, and commands outlive Stop.

import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";
import { install, modelOf } from "./recipes.js";

const waitFor = (box, signal) => `until [ -e ${box.out}/${signal} ]; do sleep 0.1; done`;
const changed = (thread) => thread.call("changes_list", { scope: { type: "since", entryId: 0 } });

test("claude: a background command is shown, and so is the work that its end sets off", async () => {
  const box = (await install(new Sandbox(), "claude")).write("a.txt", "old\n");
  const thread = await new Core(box).newThread(modelOf("claude"));
  const command = `${waitFor(box, "built")}; touch ${box.out}/done`;
  const background = `tool Bash ${JSON.stringify({ command, run_in_background: true })}`;
  await thread.send(`${background}\nsay Started.\nwoken\nedit ${box.path("a.txt")} old late\nsay Fixed.`);
  await thread.decide("allow_once");
  await thread.ended();
  expect((await thread.state()).commands).toMatchObject([{ line: command, outlivedTurn: true }]);

  box.signal("built");
  await thread.decide("allow_once");
  expect(await thread.reply()).toBe("Fixed.");
  expect((await thread.state()).commands).toEqual([]);
  expect(await changed(thread)).toMatchObject([{ path: "a.txt", doubt: null }]);
  expect((await box.tiller(["undo", thread.id])).status).toBe(0);
  expect(box.read("a.txt")).toBe("old\n");
});

const STOPPED = ["claude", "codex", "gemini", "opencode", "opencode2", "vibe", "fast-agent"];

test.each(STOPPED)("%s: after Stop, a command is gone or is shown", async (agent) => {
  const box = await install(new Sandbox(), agent);
  const thread = await new Core(box).newThread(modelOf(agent));
  await thread.send(
    `run sleep 2; touch ${box.out}/began; ${waitFor(box, "write")}; echo late > a.txt; ${waitFor(box, "never")}`,
  );
  // OpenCode asks about the folder too.
  while ((await thread.until(({ decisions }) => decisions[0] ?? box.read("../out/began") === "")) !== true) {
    await thread.decide("allow_once");
  }
  await thread.call("agent_cancel");
  await thread.ended();

  const isAlive = () => box.processes().some(({ command }) => command.includes("out/never"));
  const isShown = async () => (await thread.state()).commands.length > 0;
  await expect.poll(async () => (await isShown()) === isAlive()).toBe(true);
  if (agent === "codex") expect(isAlive()).toBe(true);
  if (!isAlive()) return;

  box.signal("write");
  await expect.poll(() => changed(thread)).toMatchObject([{ path: "a.txt" }]);
  await thread.call("terminal_kill", { entryId: (await thread.state()).commands[0].entryId });
  await expect.poll(async () => [isAlive(), await isShown()]).toEqual([false, false]);
  expect(await thread.say("say Still here.")).toBe("Still here.");
});
