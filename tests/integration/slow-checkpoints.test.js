// Stop, a quit and a crash, each while a turn waits for one of its checkpoints.

import { once } from "node:events";
import * as fs from "node:fs";
import { expect, test } from "vitest";
import { Core, start } from "../support/core.js";

/** Holding the folder's lease makes a checkpoint as slow as a huge folder would. Returns what lets go of it. */
async function holdUpCheckpoints(box) {
  const storage = `${box.data}/checkpoints`;
  const holder = box.spawn("flock", [`${storage}/${fs.readdirSync(storage)[0]}/lock`, "-c", "echo held; cat"]);
  await once(holder.stdout, "data");
  return () => holder.stdin.end();
}

test("Stop during the opening checkpoint keeps the session of an agent that could not restore it", async () => {
  const { box, thread } = await start({ capabilities: {} });
  await thread.turn("one");
  const letGo = await holdUpCheckpoints(box);
  await thread.send("two");
  await thread.call("agent_cancel");
  expect(await thread.ended()).toMatchObject({ stopReason: "cancelled" });
  letGo();
  await thread.turn("three");
  expect(box.prompts()).toEqual([["one"], ["three"]]);
  expect(box.sent("session/new")).toHaveLength(1);
});

test.each(["quit", "kill"])("a %s during the closing checkpoint leaves a finished turn finished", async (how) => {
  const go = async ({ say, signal, fs, ws }) => {
    fs.writeFileSync(`${ws}/a`, "x");
    await signal("held");
    say("done");
  };
  const { box, core, thread } = await start({ turns: { go } });
  await thread.send("go");
  await expect.poll(() => box.read("a")).toBe("x");
  const letGo = await holdUpCheckpoints(box);
  box.signal("held");
  await thread.until((state) => state.checkpointedFiles !== null);
  const ended = core[how]();
  if (how === "kill") await ended;
  letGo();
  await ended;

  const { state, entries } = await new Core(box).thread(thread.id).open();
  expect(entries.map((entry) => entry.kind)).toEqual(["user", "agent", "changes"]);
  expect(state.canRetry).toBe(false);
});
