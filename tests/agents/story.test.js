import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { AGENTS, install, modelOf } from "./recipes.js";

test.each(AGENTS)("%s chats, asks before an edit, stops, and recalls after a kill", async (agent) => {
  const box = (await install(new Sandbox(), agent)).write("notes.txt", "one\ntwo\n");
  const first = await box.tiller(["run", "--model", modelOf(agent), "remember plum"]);
  expect(first).toMatchObject({ status: 0, stdout: expect.stringContaining("Noted.") });
  const [{ id }] = await box.json(["threads"]);
  const run = (args, options) => box.tiller(["run", "--thread", id, ...args], options);
  const edit = `edit ${box.path("notes.txt")} two TWO`;

  expect(await run(["--approve", "none", edit])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("Rejected"),
  });
  expect(box.read("notes.txt")).toBe("one\ntwo\n");
  expect(await run(["--approve", "edits", edit])).toMatchObject({ status: 0 });
  expect(box.read("notes.txt")).toBe("one\nTWO\n");

  const signalWhenStreaming = (signal) => async (child, seen) => {
    await expect.poll(() => seen.stdout).toContain("tick2");
    child.kill(signal);
  };
  expect(await run(["slow"], { whileRunning: signalWhenStreaming("SIGINT") })).toMatchObject({ status: 130 });
  await run(["slow"], { whileRunning: signalWhenStreaming("SIGKILL") });
  await expect.poll(() => box.children()).toMatchObject([{ command: expect.stringContaining("scripted-model") }]);

  expect((await run(["recall"])).stdout).toContain("You told me: plum");
  const entries = await box.json(["show", id]);
  expect(entries.filter((entry) => entry.text?.includes("Noted."))).toHaveLength(1);
  const notices = entries.filter((entry) => entry.kind === "notice").map((entry) => entry.text);
  expect(notices).toEqual(["Stopped.", expect.stringContaining("interrupted")]);
});
