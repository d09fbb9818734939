// A message into the running turn: it shows where the agent took it, and is neither lost nor sent twice.

import { expect, test } from "vitest";
import { restart, start } from "../support/core.js";

const turns = {
  work: async ({ say, signal, cancelled, write, ws }) => {
    say("Renaming.");
    if ((await Promise.race([signal("end"), cancelled()])) === "cancelled") return "cancelled";
    await write(`${ws}/a.txt`, "new\n");
  },
  ask: async ({ ask, signal }) => {
    await ask({ title: "Fetch a page", kind: "fetch" });
    await signal("end");
  },
};
const takes = ({ send, id, say, never }) => {
  say(" Still at it.");
  send({ id, result: { outcome: "injected" } });
  say("Very well.");
  return never();
};
const late = async ({ signal, outcome }) => {
  await signal("answer");
  return { outcome };
};

async function working(steering, values, first = "work") {
  const methods = steering ? { "_session/steering": steering } : {};
  const world = await start({ turns, methods, values, settings: { writePolicy: "direct" } });
  await world.thread.send(first);
  await expect.poll(() => world.box.prompts()).toEqual([[first]]);
  const steered = () => world.box.sent("_session/steering").map(({ prompt }) => prompt.at(-1).text);
  return { ...world, steered, steer: (text, more) => world.thread.call("agent_steer", { text, ...more }) };
}

const spoken = async (thread) =>
  (await thread.entries()).filter(({ kind }) => kind === "user" || kind === "agent").map(({ text }) => text);

test("it stands between what the agent said before and after taking it, and the turn stays one", async () => {
  const { box, thread, steer, steered } = await working(takes);
  await steer("keep the names", { messageId: "m" });
  await steer("keep the names", { messageId: "m" });
  await expect.poll(() => spoken(thread)).toEqual(["work", "Renaming. Still at it.", "keep the names", "Very well."]);
  expect(box.sent("_session/steering")[0]._meta).toEqual({ steering: { idleBehavior: "promptRequired" } });
  box.signal("end");
  await thread.ended();
  expect([box.prompts(), steered(), box.sent("session/cancel")]).toEqual([[["work"]], ["keep the names"], []]);
  expect((await thread.entries("user")).map(({ steers }) => steers)).toEqual([undefined, true]);
  expect((await box.tiller(["undo", thread.id])).status).toBe(0);
  expect(box.read("a.txt")).toBeNull();
});

test("agent_prompt queues as ever, and a queued message can be sent in after all", async () => {
  const { box, thread, steered } = await working(takes);
  await thread.send("later");
  await thread.send("now");
  expect(steered()).toEqual([]);
  await thread.call("queue_steer", { messageId: (await thread.state()).queue[1].id });
  await expect.poll(() => thread.texts("user")).toEqual(["work", "now"]);
  box.signal("end");
  await expect.poll(() => box.prompts()).toEqual([["work"], ["later"]]);
});

test("for an agent that cannot be steered it waits in the queue", async () => {
  const { box, steer } = await working();
  await steer("next");
  box.signal("end");
  await expect.poll(() => box.prompts()).toEqual([["work"], ["next"]]);
});

test.each([
  ["promptRequired", [["work"], ["more"]]],
  ["failed", [["work"], ["more"]]],
  ["injected", [["work"]]],
])("when the turn ends before the answer %s, the agent gets it once", async (outcome, prompts) => {
  const { box, thread, steer, steered } = await working(late, { outcome });
  await steer("more");
  await expect.poll(steered).toEqual(["more"]);
  box.signal("end");
  await thread.ended();
  expect(box.prompts()).toEqual([["work"]]);
  box.signal("answer");
  await expect.poll(() => thread.texts("user")).toEqual(["work", "more"]);
  await thread.until(({ turn, queue }) => turn.phase === "idle" && queue.length === 0);
  expect(box.prompts()).toEqual(prompts);
});

test.each([
  ["the service is killed", ({ thread }) => restart(thread)],
  ["the agent dies", ({ box, thread }) => process.kill(box.agentProcesses()[0].pid, "SIGKILL") && thread],
  [
    "the user stops the turn and the agent declines it",
    async ({ box, thread }) => {
      await thread.call("agent_cancel");
      box.signal("answer");
      return thread;
    },
  ],
])("it is held for the user when %s", async (_, mishap) => {
  const world = await working(late, { outcome: "promptRequired" });
  await world.steer("more");
  await expect.poll(world.steered).toEqual(["more"]);
  const thread = await mishap(world);
  await thread.open();
  await thread.until(({ turn, held }) => turn.phase === "idle" && held.length === 1);
  expect([(await thread.state()).queue[0].text, world.box.prompts()]).toEqual(["more", [["work"]]]);
});

test("it waits for an open question, and the reason for a rejection follows it", async () => {
  const { thread, steer, steered } = await working(() => ({ outcome: "injected" }), {}, "ask");
  await thread.decision();
  await steer("first");
  expect([(await thread.state()).steering.length, steered()]).toEqual([1, []]);
  await thread.decide("reject_once", { reason: "not that page" });
  await expect.poll(() => thread.texts("user")).toEqual(["ask", "first", "not that page"]);
});

test("comments on lines go with it, and not again", async () => {
  const { box, thread, steer } = await working(() => ({ outcome: "injected" }));
  box.write("b.txt", "one\n");
  await thread.call("comment_add", { comment: { path: "b.txt", line: 1, removed: false, quote: "one", text: "why?" } });
  await steer("see this");
  await thread.until(({ comments }) => comments.length === 0);
  expect(box.sent("_session/steering")[0].prompt[0].text).toContain("why?");
  box.signal("end");
  await thread.ended();
  await thread.turn("hello");
  expect(box.prompts().at(-1)).toEqual(["hello"]);
});
