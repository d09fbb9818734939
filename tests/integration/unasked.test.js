// Tiller says that edits wait only as long as the agent really asks.

import { expect, test } from "vitest";
import { restart, start } from "../support/core.js";

const turns = {
  edit: ({ tool, update, fs, ws }) => {
    tool({ kind: "edit", status: "in_progress", locations: [{ path: `${ws}/a` }] });
    fs.appendFileSync(`${ws}/a`, "x\n");
    update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
  },
  command: ({ tool, update, fs, ws }) => {
    tool({ kind: "execute", status: "in_progress", rawInput: { command: "echo x >> a" } });
    fs.appendFileSync(`${ws}/a`, "x\n");
    update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
  },
  asks: async ({ ask, update, fs, ws }) => {
    await ask({ kind: "edit", locations: [{ path: `${ws}/a` }] });
    fs.appendFileSync(`${ws}/a`, "x\n");
    update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
  },
  looks: async ({ tool, update, signal }) => {
    tool({ kind: "execute", status: "in_progress", rawInput: { command: "git status" } });
    await signal("saved");
    update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
  },
};
const initialize = ({ byDefault, version }) => ({ ...byDefault(), agentInfo: { name: "qwen-code", version } });
const script = (version, settings) => ({ id: "mock", turns, methods: { initialize }, values: { version }, settings });
const claims = async (thread) => {
  const { edits, editsNote } = await thread.state();
  return { edits, hasNote: Boolean(editsNote) };
};

test.each(["edit", "command"])("after an unasked %s the thread says so once, and the claim is gone", async (turn) => {
  const { thread } = await start(script("1"));
  await thread.turn("hello");
  expect(await claims(thread)).toEqual({ edits: "asks", hasNote: false });
  await thread.turn(turn);
  await thread.turn(turn);
  expect(await thread.texts("notice")).toEqual([expect.stringContaining("changed a without asking")]);
  expect(await claims(thread)).toEqual({ edits: "unknown", hasNote: true });
});

test("that holds in other threads and after a restart, until the agent's version changes", async () => {
  const { box, thread } = await start(script("1"));
  await thread.turn("edit");
  const next = await (await restart(thread)).core.newThread();
  await next.turn("hello");
  expect(await claims(next)).toEqual({ edits: "unknown", hasNote: true });

  box.mock(script("2"));
  const upgraded = await restart(next);
  await upgraded.turn("hello");
  expect(await claims(upgraded)).toEqual({ edits: "asks", hasNote: false });
});

test("an edit that was allowed, the user's own save and the direct policy raise no alarm", async () => {
  const { box, thread } = await start(script("1"));
  await thread.send("asks");
  await thread.decide("allow_once");
  await thread.ended();
  await thread.send("looks");
  await expect.poll(() => thread.entries("tool")).toHaveLength(2);
  box.write("a", "mine\n").signal("saved");
  await thread.ended();
  expect([await thread.texts("notice"), (await thread.state()).edits]).toEqual([[], "asks"]);

  const direct = await start(script("1", { writePolicy: "direct" }));
  await direct.thread.turn("edit");
  expect(await direct.thread.texts("notice")).toEqual([]);
});

test("a denied command that ran unasked is pointed out", async () => {
  const { box, core, thread } = await start({ turns });
  await core.call("rule_add", { rule: { effect: "deny", kind: "command", pattern: "git status", project: null } });
  box.signal("saved");
  await thread.turn("looks");
  expect(await thread.entries("notice")).toMatchObject([
    { text: expect.stringContaining("your rule “git status” denies"), detail: "git status" },
  ]);
});
