// What threads cost, and going on when a plan's limit has reset.

import { expect, test } from "vitest";
import { restart, start } from "../support/core.js";

const spend = ({ update, params, say }) => {
  const cost = { amount: Number(params.prompt.at(-1).text), currency: "USD" };
  update({ sessionUpdate: "usage_update", used: 1, size: 10, cost });
  say("Spent.");
};

const work = ({ update, fs, out, say, seconds }) => {
  if (fs.existsSync(`${out}/limited`)) return say("Done.");
  fs.writeFileSync(`${out}/limited`, "");
  const limit = { status: "rejected", rateLimitType: "five_hour", resetsAt: Math.floor(Date.now() / 1000) + seconds };
  update({ sessionUpdate: "usage_update", used: 0, size: 10, _meta: { "_claude/rateLimit": limit } });
  throw { message: "You've hit your limit" };
};

async function limited(seconds) {
  const world = await start({ turns: { work }, values: { seconds } });
  await world.thread.turn("work");
  await world.thread.call("agent_wait_for_limit", { wait: true });
  return world;
}

test("a thread's cost adds up over restarts and agents", async () => {
  const turns = { 1: spend, 3: spend, 4: spend };
  const { box, thread } = await start({ turns });
  box.mock({ id: "other", turns });
  await thread.turn("1");
  const reopened = await restart(thread);
  await reopened.turn("3");
  await reopened.call("thread_set_model", { model: "acp:other" });
  await reopened.turn("4");
  expect((await box.json(["threads"]))[0].cost).toEqual([{ amount: 7, currency: "USD" }]);
});

test("the service stays for the reset with no client, and then tries the turn once more", async () => {
  const { box, core, thread } = await limited(1);
  expect((await thread.open()).session.limit).toMatchObject({ status: "reached", name: "5-hour limit" });
  await core.disconnect();
  await expect.poll(() => box.prompts()).toEqual([["work"], ["work"]]);
});

test("the wait outlasts a restart", async () => {
  const { box, thread } = await limited(0);
  await (await restart(thread)).core.call("threads_list");
  await expect.poll(() => box.prompts()).toEqual([["work"], ["work"]]);
});

test.each([
  ["agent_wait_for_limit", { wait: false }],
  ["agent_prompt", { text: "never mind" }],
  ["thread_set_model", { model: "acp:demo" }],
])("%s calls the wait off", async (command, args) => {
  const { thread } = await limited(3600);
  expect((await thread.state()).resumesAt).toBeGreaterThan(Date.now());
  await thread.call(command, args);
  expect((await (await restart(thread)).open()).state.resumesAt).toBeNull();
});

test("there is nothing to wait for without a limit", async () => {
  const { thread } = await start();
  await expect(thread.call("agent_wait_for_limit", { wait: true })).rejects.toThrow("No turn is held up");
});

test("a terminal is told when the limit resets", async () => {
  const { box } = await start({ turns: { work }, values: { seconds: 5430 } });
  const { status, stderr } = await box.tiller(["run", "--model", "acp:mock", "work"]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/limit is reached. It resets in 1 h \d+ min/)]);
});
