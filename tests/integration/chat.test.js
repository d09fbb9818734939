import { expect, test } from "vitest";
import { start } from "../support/core.js";

const slow = async ({ say, cancelled }) => {
  say("partial");
  return cancelled();
};
const running = (thread) => expect.poll(() => thread.texts("agent")).toContain("partial");

test("a turn streams in numbered batches that add up to what is stored", async () => {
  const { box, thread } = await start({
    turns: {
      go: async ({ say, sleep }) => {
        for (let n = 0; n < 3000; n++) {
          say(`${n} `);
          if (n % 500 === 0) await sleep(25);
        }
      },
    },
  });
  expect(await thread.turn("go")).toEqual({ type: "ended", stopReason: "end_turn" });
  const whole = Array.from({ length: 3000 }, (_, n) => `${n} `).join("");
  expect(await thread.texts()).toEqual(["go", whole]);

  const batches = thread.batches();
  expect(batches.map((batch) => batch.seq)).toEqual(batches.map((_, index) => index + 1));
  const shown = batches.flatMap((batch) => batch.changes).map((change) => change.entry?.text ?? change.text ?? "");
  expect(shown.join("")).toBe(`go${whole}`);
  expect(box.sent("initialize")[0]).toMatchObject({
    protocolVersion: 1,
    clientInfo: { name: "tiller" },
    clientCapabilities: { fs: { readTextFile: true, writeTextFile: true } },
  });
  expect(box.sent("session/new")).toEqual([{ cwd: box.ws, mcpServers: [] }]);
});

test("stop keeps the partial reply, and a prompt sent meanwhile waits for the turn to settle", async () => {
  const { box, thread } = await start({
    turns: {
      slow: async ({ say, cancelled, signal }) => {
        say("partial");
        await cancelled();
        await signal("settle");
      },
    },
  });
  await thread.send("slow");
  await running(thread);
  await thread.call("agent_cancel");
  await thread.call("agent_cancel");
  await thread.send("next");
  expect((await thread.state()).turn.phase).toBe("stopping");
  expect(box.prompts()).toEqual([["slow"]]);
  box.signal("settle");
  await expect.poll(() => thread.texts()).toEqual(["slow", "partial", "Stopped.", "next", "You said: next"]);
  expect(box.sent("session/cancel")).toHaveLength(1);
});

test("queued messages can be edited and removed, and go as one prompt", async () => {
  const { box, thread } = await start({ turns: { wait: ({ signal, say }) => signal("go").then(() => say("ok")) } });
  for (const text of ["wait", "a", "b", "c"]) await thread.send(text);
  const [a, b] = (await thread.state()).queue;
  await thread.call("queue_edit", { messageId: a.id, text: "A" });
  await thread.call("queue_remove", { messageId: b.id });
  box.signal("go");
  await expect.poll(() => box.prompts()).toEqual([["wait"], ["A\n\nc"]]);
});

test("a queued slash command goes alone, in its turn", async () => {
  const { box, thread } = await start({ turns: { wait: ({ signal }) => signal("end") } });
  for (const text of ["wait", "a", "b", "/compact", "c"]) await thread.send(text);
  box.signal("end");
  await expect.poll(() => box.prompts()).toEqual([["wait"], ["a\n\nb"], ["/compact"], ["c"]]);
});

test("the queue stays after Stop, and goes at once with Stop and send", async () => {
  const { box, thread } = await start({ turns: { slow } });
  await thread.send("slow");
  await running(thread);
  await thread.send("later");
  await thread.call("agent_cancel");
  await thread.ended();
  expect((await thread.state()).queue).toHaveLength(1);

  await thread.send("slow");
  await expect.poll(() => thread.texts("agent")).toEqual(["partial", "partial"]);
  await thread.call("queue_send");
  await expect.poll(() => box.prompts().at(-1)).toEqual(["later"]);
});

test("a failed turn shows the agent's reason and can be retried without a second entry", async () => {
  const { thread } = await start({
    turns: {
      go: ({ memory, say }) => {
        if (memory.failed) return say("fine");
        memory.failed = true;
        throw { message: "Internal error", data: { details: "quota used up" } };
      },
    },
  });
  expect((await thread.turn("go")).message).toContain("quota used up");
  expect((await thread.state()).canRetry).toBe(true);
  await thread.call("agent_retry");
  expect(await thread.reply()).toBe("fine");
  expect(await thread.texts("user")).toEqual(["go"]);
});

test.each([{ code: "ENOENT", message: "no such file" }, "no such file"])(
  "the error %j ends the turn",
  async (error) => {
    const { thread } = await start({
      values: { error },
      turns: { go: ({ send, id, error, never }) => send({ id, error }) ?? never() },
    });
    expect((await thread.turn("go")).message).toContain("no such file");
  },
);

test.each([
  ["end_turn", "returned nothing"],
  ["max_tokens", "token limit"],
  ["max_turn_requests", "limit of steps"],
  ["refusal", "refused"],
])("a silent turn that ends with %s is explained", async (reason, words) => {
  const { thread } = await start({ values: { reason }, turns: { go: ({ reason }) => reason } });
  await thread.turn("go");
  expect(await thread.texts("notice")).toEqual([expect.stringContaining(words)]);
});

test("things newer than Tiller cost only themselves", async () => {
  const { thread } = await start({
    turns: {
      go: async ({ update, tool, request, say }) => {
        update({ sessionUpdate: "future_thing" });
        tool({ kind: "zzz", extra: 1, content: null, title: "Novel" });
        say(String((await request("cursor/create_plan", { plan: "# P" })).error.code));
        return "zzz";
      },
    },
  });
  expect(await thread.turn("go")).toEqual({ type: "ended", stopReason: "zzz" });
  expect((await thread.entries()).slice(1)).toMatchObject([
    { kind: "notice", text: expect.stringContaining("future_thing") },
    { kind: "tool", label: "Novel" },
    { kind: "agent", text: "-32601" },
  ]);
});

test("updates count before the session is named and after the turn has ended", async () => {
  const { box, thread } = await start({
    methods: {
      "session/new": ({ send }) => {
        const availableCommands = [{ name: "init", description: "d" }];
        const update = { sessionUpdate: "available_commands_update", availableCommands };
        send({ method: "session/update", params: { sessionId: "s", update } });
        return { sessionId: "s" };
      },
    },
    turns: {
      go: ({ say, signal }) => {
        say("Hel");
        signal("late").then(() => say("lo"));
      },
    },
  });
  await thread.turn("go");
  box.signal("late");
  await expect.poll(() => thread.texts("agent")).toEqual(["Hello"]);
  expect((await thread.open()).session.commands).toMatchObject([{ name: "init" }]);
});

test("a 30 MB tool output is kept whole, and previewed", async () => {
  const { thread } = await start({
    turns: {
      go: ({ tool, say }) => {
        tool({ content: [{ type: "content", content: { type: "text", text: "é".repeat(15e6) } }] });
        say("ok");
      },
    },
  });
  expect(await thread.say("go")).toBe("ok");
  const preview = await thread.call("entry_detail", { entryId: 1 });
  expect([preview.truncated, preview.output[0].text.length]).toEqual([true, 32768]);
  expect((await thread.call("entry_detail", { entryId: 1, whole: true })).output[0].text.length).toBe(15e6);
});

test("a long thread opens on its last page, and the rest is paged", async () => {
  const { thread } = await start({
    turns: {
      go: ({ tool }) => Array.from({ length: 300 }, (_, n) => tool({ toolCallId: `${n}`, title: `Call ${n}` })),
    },
  });
  await thread.turn("go");
  const { total, entries } = await thread.open();
  expect([total, entries.length, entries.at(-1).label]).toEqual([301, 50, "Call 299"]);
  expect((await thread.call("thread_page", { from: 1, count: 2 })).entries).toMatchObject([
    { label: "Call 0" },
    { id: 2 },
  ]);
});

test("a tool call that finishes after its turn is shown as finished", async () => {
  const go = ({ tool, update, signal }) => {
    tool({ status: "in_progress" });
    signal("late").then(() => update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" }));
  };
  const { box, thread } = await start({ turns: { go } });
  await thread.turn("go");
  box.signal("late");
  await expect.poll(() => thread.entries("tool")).toMatchObject([{ status: "completed" }]);
});

test("an agent that ignores Stop can be restarted, and the thread goes on", async () => {
  const { box, thread } = await start({ turns: { go: ({ say, never }) => say("partial") ?? never() } });
  await thread.send("go");
  await expect.poll(() => thread.texts("agent")).toEqual(["partial"]);
  await thread.call("agent_cancel");
  await expect.poll(() => box.sent("session/cancel")).toHaveLength(1);
  await thread.call("agent_restart");
  await thread.ended();
  expect(await thread.say("next")).toBe("You said: next");
  expect(box.prompts()).toEqual([["go"], ["next"]]);
});

test("Stop with no turn running sends no cancel that could end the next one", async () => {
  const { box, thread } = await start();
  await thread.turn("one");
  await thread.call("agent_cancel");
  expect([await thread.say("two"), box.sent("session/cancel")]).toEqual(["You said: two", []]);
});

test("a flood of one-character chunks is merged, and none is lost", async () => {
  const { thread } = await start({ turns: { go: ({ say }) => Array.from({ length: 20_000 }, () => say("x")) } });
  expect(await thread.say("go")).toBe("x".repeat(20_000));
  expect(thread.batches().flatMap((batch) => batch.changes).length).toBeLessThan(10_000);
});
