import { expect, test } from "vitest";
import { start } from "../support/core.js";

const elicit = async ({ request, asked, say }) => say(JSON.stringify(await request("elicitation/create", asked)));
const FORM = {
  mode: "form",
  message: "Deploy?",
  requestedSchema: {
    type: "object",
    required: ["region"],
    properties: {
      region: { type: "string", title: "Region", oneOf: [{ const: "eu", title: "Europe" }] },
      count: { type: "integer", minimum: 1 },
      tags: { type: "array", items: { type: "string", enum: ["a", "b"] } },
    },
  },
};

test("a form is checked before the agent gets it", async () => {
  const { thread } = await start({ values: { asked: FORM }, turns: { go: elicit } });
  await thread.send("go");
  expect((await thread.decision()).form.fields[0]).toMatchObject({ required: true, choices: [{ name: "Europe" }] });
  const send = (values) => thread.decide("allow_once", { values });
  await expect(send({})).rejects.toThrow("“Region” needs an answer");
  await expect(send({ region: "us" })).rejects.toThrow("one of the values offered");
  await expect(send({ region: "eu", count: 0 })).rejects.toThrow("at least 1");
  await send({ region: "eu", count: null, tags: ["b"], other: 1 });
  expect(JSON.parse(await thread.reply()).result).toEqual({ action: "accept", content: { region: "eu", tags: ["b"] } });
});

test("a form's formats are checked, and its card tells the answers in the form's words", async () => {
  const formats = { day: "date", at: "date-time", mail: "email", site: "uri" };
  const properties = {
    colour: { title: "Colour", oneOf: [{ const: "g", title: "Green" }] },
    ...Object.fromEntries(Object.entries(formats).map(([name, format]) => [name, { type: "string", format }])),
  };
  const asked = { ...FORM, requestedSchema: { type: "object", properties } };
  const { thread } = await start({ values: { asked }, turns: { go: elicit } });
  await thread.send("go");
  const send = (values) => thread.decide("allow_once", { values });
  for (const name of Object.keys(formats))
    await expect(send({ [name]: "tomorrow" })).rejects.toThrow(`“${name}” must be`);
  await expect(send({ day: "2030-02-30" })).rejects.toThrow("a date such as");
  await send({ colour: "g", day: "2030-02-28", at: "2030-02-28T10:00:00+01:00", mail: "a@b.c", site: "https://b.c" });
  expect(JSON.parse(await thread.reply()).result.content.colour).toBe("g");
  expect((await thread.entries("tool"))[0].verdict.label).toContain("Colour: Green · day: 2030-02-28");
});

test("a form is declined by the user or by --approve all, and cancelled by Stop", async () => {
  const { box, thread } = await start({ values: { asked: FORM }, turns: { go: elicit } });
  await thread.send("go");
  await thread.decide("reject_once");
  expect(await thread.reply()).toContain("decline");
  await thread.send("go");
  await thread.decision();
  await thread.call("agent_cancel");
  expect(await thread.reply()).toContain("cancel");
  expect((await box.tiller(["run", "--approve", "all", "go"])).stdout).toContain("decline");
});

test("a form with a field that cannot be asked for is refused", async () => {
  const asked = { ...FORM, requestedSchema: { type: "object", properties: { place: { type: "map" } } } };
  const { thread } = await start({ values: { asked }, turns: { go: elicit } });
  expect(await thread.say("go")).toContain("cannot ask for");
});

test("a page is shown in full, its completion is noted, and only web pages are taken", async () => {
  const { thread } = await start({
    turns: {
      go: async ({ request, send, say }) => {
        const open = (url) => request("elicitation/create", { mode: "url", message: "Pay", elicitationId: "e", url });
        say((await open("file:///etc/passwd")).error.message);
        await open("https://pаy.example/?t=1");
        send({ method: "elicitation/complete", params: { elicitationId: "e" } });
      },
    },
  });
  await thread.send("go");
  expect((await thread.decide("allow_once")).form.url).toBe("https://xn--py-7kc.example/?t=1");
  expect(await thread.reply()).toContain("http or https");
  expect(await thread.texts("notice")).toEqual(["The agent has what it needed from the web page."]);
});

test("plans and compactions are updated in place", async () => {
  const { thread } = await start({
    turns: {
      go: ({ update }) => {
        for (const status of ["pending", "completed"]) {
          const entries = [{ content: "Test", priority: "high", status }];
          update({ sessionUpdate: "plan_update", plan: { type: "items", planId: "p", entries } });
        }
        update({ sessionUpdate: "plan_update", plan: { type: "markdown", planId: "q", content: "# Q" } });
        update({ sessionUpdate: "plan_removed", planId: "q" });
        update({ sessionUpdate: "plan_removed", planId: "never sent" });
        update({ sessionUpdate: "compaction_update", compactionId: "c", status: "in_progress" });
        for (const compactionId of ["c", "begun by a chunk"]) {
          update({ sessionUpdate: "compaction_summary_chunk", compactionId, content: { type: "text", text: "Gist" } });
          update({ sessionUpdate: "compaction_update", compactionId, status: "completed" });
        }
      },
    },
  });
  await thread.turn("go");
  expect((await thread.entries()).slice(1)).toMatchObject([
    { kind: "plan", items: [{ text: "Test", status: "completed" }] },
    { kind: "notice", text: "The agent dropped its plan." },
    { kind: "notice", text: expect.stringContaining("compacted"), detail: "Gist" },
    { kind: "notice", text: expect.stringContaining("compacted"), detail: "Gist" },
  ]);
});

test("a question that names a request and no session is put while a session is restored", async () => {
  const { thread } = await start({
    methods: {
      "session/resume": async ({ request, id }) => {
        const page = { mode: "url", message: "Unlock", elicitationId: "e", url: "https://a.example/" };
        await request("elicitation/create", { ...page, sessionId: undefined, requestId: id });
      },
    },
  });
  await thread.turn("one");
  await thread.call("agent_restart");
  await thread.send("two");
  expect((await thread.decide("allow_once")).form.url).toBe("https://a.example/");
  expect(await thread.reply()).toBe("You said: two");
});

const KEEPER = {
  capabilities: { loadSession: true, sessionCapabilities: { list: {}, resume: {}, delete: {} } },
  methods: {
    "session/list": ({ params: { cwd, cursor } }) =>
      cursor
        ? { sessions: [{ sessionId: "s2", cwd }] }
        : { sessions: [{ sessionId: "s1", cwd, title: "Old" }], nextCursor: "n" },
    "session/load": ({ update, say, tool }) => {
      for (const text of ["Fix ", "it"])
        update({ sessionUpdate: "user_message_chunk", content: { type: "text", text } });
      tool({ kind: "read", status: "completed" });
      setTimeout(() => say("Done"), 50);
    },
    "session/delete": () => ({}),
  },
};

test("a conversation from the agent's command line is listed, imported and continued", async () => {
  const { box, thread } = await start(KEEPER);
  expect(await thread.call("agent_sessions", { cursor: "n" })).toMatchObject({ sessions: [{ id: "s2" }], next: null });
  await thread.call("thread_import", { sessionId: "s1", title: "Old" });
  expect(await thread.entries()).toMatchObject([
    { text: "Fix it" },
    { kind: "tool" },
    { text: "Done" },
    { kind: "notice" },
  ]);
  expect((await thread.call("agent_sessions")).sessions).toMatchObject([{ title: "Old", threadId: thread.id }]);
  await thread.turn("more");
  expect(box.sent("session/prompt")).toEqual([{ sessionId: "s1", prompt: [{ type: "text", text: "more" }] }]);
  await expect(thread.call("thread_import", { sessionId: "s2" })).rejects.toThrow("only be imported into a new thread");
});

test("the agent's copy is deleted only when the user asks, and only by an agent that can", async () => {
  const { box, core, thread } = await start(KEEPER);
  await thread.turn("a");
  await thread.call("thread_delete");
  expect(box.sent("session/delete")).toEqual([]);
  const second = await core.newThread();
  await second.turn("b");
  await second.call("thread_delete", { atAgent: true });
  expect(box.sent("session/delete")).toEqual([{ sessionId: box.sent("session/prompt")[1].sessionId }]);

  const plain = (await start()).thread;
  await plain.turn("c");
  await expect(plain.call("thread_delete", { atAgent: true })).rejects.toThrow("cannot delete its copy");
  expect(await plain.texts("user")).toEqual(["c"]);
});
