import { expect, test } from "vitest";
import { restart, start } from "../support/core.js";

const LOADS = { loadSession: true };

test("after a kill the thread, draft and queue are there with no agent, and the turn reads as interrupted", async () => {
  let { box, thread } = await start({
    turns: {
      go: ({ say, ask }) => {
        say("partial");
        return ask();
      },
    },
  });
  await thread.open();
  await thread.send("go");
  await thread.decision();
  await thread.send("queued");
  await thread.call("thread_set_draft", { text: "half a thought" });
  box.mock({ settings: { command: "uninstalled" } });

  thread = await restart(thread);
  expect((await thread.core.call("app_start")).lastThreadId).toBe(thread.id);
  expect(await thread.open()).toMatchObject({
    draft: "half a thought",
    state: { queue: [{ text: "queued" }], decisions: [], canRetry: true, turn: { phase: "idle" } },
    entries: [
      { text: "go" },
      { text: "partial" },
      { status: "stopped" },
      { text: expect.stringContaining("interrupted") },
    ],
  });
  expect(box.prompts()).toEqual([["go"]]);
});

test("resume comes first, with the stored session and folder", async () => {
  let { box, thread } = await start({ capabilities: { ...LOADS, sessionCapabilities: { resume: {} } } });
  await thread.turn("one");
  thread = await restart(thread);
  await thread.turn("two");
  const { sessionId } = box.sent("session/prompt")[0];
  expect(box.sent("session/resume")).toEqual([{ sessionId, cwd: box.ws, mcpServers: [] }]);
  expect([box.sent("session/load"), box.prompts()[1], await thread.texts("notice")]).toEqual([[], ["two"], []]);
});

test.each([
  ["before", ({ say }) => say("You said: one")],
  ["after", ({ say, sleep }) => void sleep(30).then(() => say("You said: one"))],
])("a replay %s the load's answer is not doubled", async (_, load) => {
  let { thread } = await start({ capabilities: LOADS, methods: { "session/load": load } });
  await thread.turn("one");
  thread = await restart(thread);
  await thread.turn("two");
  expect(await thread.texts()).toEqual(["one", "You said: one", "two", "You said: two"]);
});

test.each([
  ["cannot restore", { capabilities: {} }],
  ["loads nothing", { capabilities: LOADS }],
  [
    "fails to load",
    { capabilities: LOADS, methods: { "session/load": () => Promise.reject({ message: "gone" }) } },
    "gone",
  ],
])("an agent that %s gets a digest once, and the user is told", async (_, script, why = "") => {
  let { box, thread } = await start(script);
  await thread.turn("the word is plum");
  thread = await restart(thread);
  await thread.turn("two");
  await thread.turn("three");
  expect(box.prompts().slice(1)).toEqual([
    [expect.stringMatching(/^<tiller-context>.*the word is plum/s), "two"],
    ["three"],
  ]);
  expect(await thread.texts("notice")).toEqual([expect.stringContaining("digest")]);
  expect(JSON.stringify(await thread.entries("notice"))).toContain(why);
  expect(await thread.texts("user")).toEqual(["the word is plum", "two", "three"]);
});

test("a session that seemed lost can be restored later", async () => {
  const resume = ({ fs, out }) => void fs.readFileSync(`${out}/back`);
  let { box, thread } = await start({ methods: { "session/resume": resume } });
  await thread.turn("one");
  thread = await restart(thread);
  await thread.turn("two");
  box.signal("back");
  await thread.call("agent_restore");
  await thread.until((state) => !state.canRestore);
  await thread.turn("three");
  const [first, second, third] = box.sent("session/prompt");
  expect([second.sessionId === first.sessionId, third.sessionId === first.sessionId]).toEqual([false, true]);
  expect(third.prompt[0].text).toContain("User: two");
});

test("a network failure is not a lost session", async () => {
  let { box, thread } = await start({
    methods: { "session/resume": () => Promise.reject({ message: "fetch failed" }) },
  });
  await thread.turn("one");
  thread = await restart(thread);
  expect((await thread.turn("two")).message).toContain("fetch failed");
  expect(box.sent("session/new")).toHaveLength(1);
});

test("changing the agent hands the thread over, and each reply keeps its author", async () => {
  const { box, thread } = await start();
  box.mock({ id: "other" });
  await thread.turn("one");
  await thread.call("thread_set_model", { model: "acp:other" });
  await thread.turn("two");
  expect(box.prompts()[1]).toEqual([expect.stringContaining("User: one"), "two"]);
  expect((await thread.entries("agent")).map((entry) => entry.model)).toEqual(["acp:mock", "acp:other"]);
});

test("a rename outlasts the agent's title, and deleting closes the session", async () => {
  const { box, core, thread } = await start({
    turns: { go: ({ update }) => update({ sessionUpdate: "session_info_update", title: "Theirs" }) },
  });
  await thread.turn("go");
  expect((await thread.state()).summary.title).toBe("Theirs");
  await thread.call("thread_rename", { title: "Mine" });
  await thread.turn("go");
  expect(await core.call("threads_list")).toMatchObject([{ title: "Mine" }]);
  await thread.call("thread_delete");
  expect(await core.call("threads_list")).toEqual([]);
  await expect.poll(() => box.sent("session/close")).toHaveLength(1);
});

test("a run's turn is followed, a message waits behind it, and each caller restores the session afresh", async () => {
  const { box, thread } = await start({ turns: { wait: ({ signal, say }) => signal("go").then(() => say("done")) } });
  await thread.turn("one");
  const run = box.tiller(["run", "--thread", thread.id, "wait"]);
  await thread.until(({ turn }) => turn.phase === "running");
  await thread.send("two");
  box.signal("go");
  expect(await run).toMatchObject({ status: 0, stdout: "done\n" });
  await expect.poll(() => thread.texts()).toEqual(["one", "You said: one", "wait", "done", "two", "You said: two"]);
  expect(thread.batches().map(({ seq }) => seq)).toEqual(thread.batches().map((_, index) => index + 1));
  expect(box.sent("session/resume")).toHaveLength(2);
});

test("a replay of the user's words alone shortens nothing, and is no proof of memory", async () => {
  const load = ({ update }) => update({ sessionUpdate: "user_message_chunk", content: { type: "text", text: "one" } });
  let { box, thread } = await start({ capabilities: LOADS, methods: { "session/load": load } });
  await thread.turn("one");
  thread = await restart(thread);
  await thread.turn("two");
  expect(await thread.texts()).toEqual([
    "one",
    "You said: one",
    "two",
    expect.stringContaining("may not remember"),
    "You said: two",
  ]);
  expect(box.prompts()[1][0]).toContain("You said: one");
});

test("neither a replay that comes after the next prompt, nor that prompt's echo, is doubled", async () => {
  const two = ({ update, say }) => {
    const echo = (text) => update({ sessionUpdate: "user_message_chunk", content: { type: "text", text } });
    echo("one");
    say("A");
    echo("two");
    say("B");
  };
  let { thread } = await start({ capabilities: LOADS, turns: { one: ({ say }) => say("A"), two } });
  await thread.turn("one");
  thread = await restart(thread);
  await thread.turn("two");
  expect([await thread.texts("user"), await thread.texts("agent")]).toEqual([
    ["one", "two"],
    ["A", "B"],
  ]);
});

test("a choice that a restored session lists under another value is known by its name", async () => {
  const model = (currentValue, value) => {
    const options = [
      { value: "usual", name: "Usual" },
      { value, name: "Large" },
    ];
    return { session: { configOptions: [{ id: "model", name: "Model", type: "select", currentValue, options }] } };
  };
  const methods = { "session/set_config_option": () => ({}) };
  let { box, thread } = await start({ methods, ...model("usual", "large") });
  await thread.say("one");
  await thread.call("agent_set_option", { optionId: "model", value: "large" });
  for (const current of ["large-2", "usual"]) {
    box.mock({ methods, ...model(current, "large-2") });
    thread = await restart(thread);
    await thread.say("again");
  }
  expect(box.sent("session/set_config_option").map(({ value }) => value)).toEqual(["large", "large-2"]);
  expect(await thread.texts("notice")).toEqual([]);
});
