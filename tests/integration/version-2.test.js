// A home and a project as format version 2 left them, with what that release answered about them.

import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startScriptedModel } from "../agents/recipes.js";
import { Core } from "../support/core.js";
import { ROOT, Sandbox } from "../support/sandbox.js";

/** What is stored names its folders. */
const PLACE = "/tmp/tiller-version-2";

async function opened() {
  rmSync(PLACE, { recursive: true, force: true });
  mkdirSync(PLACE, { mode: 0o700 });
  const box = new Sandbox(PLACE);
  execFileSync("tar", ["-xf", join(ROOT, "tests/fixtures/version-2.tar.gz"), "--no-same-owner", "-p", "-C", PLACE]);
  Object.assign(box.env, { ANTHROPIC_BASE_URL: await startScriptedModel(box), ANTHROPIC_API_KEY: "key" });
  const core = new Core(box);
  const threads = await core.call("threads_list");
  return { box, core, threads, notes: core.thread(threads.find(({ title }) => title === "Notes").id) };
}

test("threads, calls, changes, the check, rules and settings read as they did", async () => {
  const { box, core, notes } = await opened();
  const answers = JSON.parse(box.read("../answers.json"));
  expect(answers.length).toBeGreaterThan(10);
  for (const { command, args, result } of answers)
    expect(await core.call(command, args), command).toMatchObject(result);
  expect(JSON.stringify(await notes.open())).toMatch(/half a thought/);
  expect((await notes.state()).comments).toMatchObject([{ text: "Why capitals?" }]);
  expect(await box.json(["search", "plum"])).toMatchObject([{ threadId: notes.id }]);
  expect((await box.tiller(["agents"])).stdout).toContain("My agent");
});

test("a turn is undone, a race's winner is kept, and the model recalls", async () => {
  const { box, threads, notes } = await opened();
  expect(await box.tiller(["undo", notes.id])).toMatchObject({ status: 0 });
  expect(box.read("notes.txt")).toBe("one\ntwo\n");
  expect(await box.tiller(["race", "keep", threads.find(({ race }) => race).id])).toMatchObject({ status: 0 });
  expect(box.read("raced.txt")).toBe("raced\n");
  // Last, since a turn prunes checkpoints as old as these.
  await notes.open();
  expect(await notes.say("recall")).toContain("plum");
  expect(box.read("../model.jsonl")).toContain("tool_result");
});
