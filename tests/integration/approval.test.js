import * as fs from "node:fs";
import { expect, test } from "vitest";
import { restart, start } from "../support/core.js";

const write = async ({ read, write, ws, say }) => {
  await read(`${ws}/a`);
  const { error } = await write(`${ws}/a`, "one\nTWO\nthree\nfour\nfive\n");
  say(error?.message ?? "written");
};
const BEFORE = "one\ntwo\nthree\nfour\nfive\n";
const AFTER = BEFORE.replace("two", "TWO");

test("a read takes line and limit, and tells a missing file from a refusal", async () => {
  const { box, thread } = await start({
    turns: {
      go: async ({ read, ws, say }) =>
        say(
          JSON.stringify([
            await read(`${ws}/a`, { line: 2, limit: 2 }),
            await read(`${ws}/no`),
            await read(`${ws}/gbk`),
          ]),
        ),
    },
  });
  box.write("a", BEFORE).write("gbk", Buffer.from([0xd6, 0xd0, 0xce, 0xc4, 0x0a]));
  expect(JSON.parse(await thread.say("go"))).toMatchObject([
    { result: { content: "two\nthree\n" } },
    { error: { code: -32002, message: expect.stringMatching(/^Resource not found/) } },
    { error: { code: -32603, message: expect.stringContaining("gbk is not UTF-8") } },
  ]);
});

test("a write that fails is reported, and leaves the file whole", async () => {
  const { box, thread } = await start({ turns: { write } });
  box.write("a", BEFORE, { mode: 0o444 });
  await thread.send("write");
  await thread.decide("allow_once");
  expect([await thread.reply(), box.read("a")]).toEqual([expect.stringContaining("read-only"), BEFORE]);
});

test("a write waits on its diff, and happens only when allowed", async () => {
  const { box, thread } = await start({ turns: { write } });
  box.write("a", BEFORE);
  await thread.send("write");
  const decision = await thread.decision();
  expect(decision).toMatchObject({ title: "Wants to change a", subject: "edit", outside: false });
  expect(await thread.changedLines(decision.entryId)).toEqual(["-2 two", "+2 TWO"]);
  await thread.decide("reject_once", { reason: "too loud" });
  expect(await thread.reply()).toBe("The user rejected the change to a. Their reason: too loud");
  expect(box.read("a")).toBe(BEFORE);

  await thread.send("write");
  await thread.decide("allow_once");
  expect([await thread.reply(), box.read("a")]).toEqual(["written", AFTER]);
  // The same content again changes nothing, so there is nothing to ask.
  expect(await thread.say("write")).toBe("written");
});

test("a write keeps the BOM, line ends, mode and link", async () => {
  const { box, thread } = await start({ turns: { write }, settings: { writePolicy: "direct" } });
  const dos = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  box.write("real", dos(BEFORE), { mode: 0o755 });
  fs.symlinkSync("real", box.path("a"));
  await thread.turn("write");
  expect(box.read("real")).toBe(dos(AFTER));
  expect([fs.statSync(box.path("real")).mode & 0o777, fs.readlinkSync(box.path("a"))]).toEqual([0o755, "real"]);
  expect((await thread.state()).edits).toBe("direct");
});

test("what the user types while the card is open survives, and the diff is shown again", async () => {
  const { box, thread } = await start({ turns: { write } });
  box.write("a", BEFORE);
  await thread.send("write");
  await thread.decision();
  box.write("a", `${BEFORE}mine\n`);
  await thread.decide("allow_once");
  expect((await thread.decide("allow_once")).warning).toContain("changed while this was open");
  await thread.ended();
  expect(box.read("a")).toBe(`${AFTER}mine\n`);
});

test("stopping answers an open write with an error and an open permission with cancelled", async () => {
  const { box, thread } = await start({
    turns: {
      go: async ({ write, ask, ws, say }) => {
        const [{ error }, outcome] = await Promise.all([write(`${ws}/a`, "x"), ask()]);
        say(`${error.code} ${outcome}`);
      },
    },
  });
  await thread.send("go");
  await thread.until((state) => state.decisions.length === 2);
  await thread.call("agent_cancel");
  expect([await thread.reply(), box.read("a")]).toEqual(["-32800 cancelled", null]);
});

test.each(["../out/x", "link"])("%s is outside the project, and asks even when edits go through", async (path) => {
  const { box, thread } = await start({
    settings: { writePolicy: "direct" },
    values: { path },
    turns: {
      go: async ({ read, write, ws, path, say }) =>
        say(`${(await read(`${ws}/${path}`)).error.code} ${(await write(`${ws}/${path}`, "x")).error.code}`),
    },
  });
  fs.symlinkSync(`${box.out}/x`, box.path("link"));
  await thread.send("go");
  expect(await thread.decide("reject_once")).toMatchObject({ outside: true, title: `Wants to read ${box.out}/x` });
  expect(await thread.decide("reject_once")).toMatchObject({ outside: true, subject: "edit" });
  expect([await thread.reply(), box.read("../out/x")]).toEqual(["-32603 -32603", null]);
});

test("one edit is one question: a fragment is placed in the file, and only its own write is granted", async () => {
  const { box, thread } = await start({
    values: { after: AFTER },
    turns: {
      go: async ({ ask, write, ws, after }) => {
        await ask({ kind: "edit", content: [{ type: "diff", path: `${ws}/a`, oldText: "two", newText: "TWO" }] });
        await write(`${ws}/a`, after);
        await write(`${ws}/a`, "something else\n");
      },
    },
  });
  box.write("a", BEFORE);
  await thread.send("go");
  const first = await thread.decide("allow_once");
  expect(await thread.changedLines(first.entryId)).toEqual(["-2 two", "+2 TWO"]);
  const second = await thread.decide("reject_once");
  expect(await thread.changedLines(second.entryId)).toContain("+1 something else");
  await thread.ended();
  expect(box.read("a")).toBe(AFTER);
});

test("a diff that calls an existing file new shows what would be lost", async () => {
  const { box, thread } = await start({
    turns: {
      go: ({ ask, ws }) =>
        ask({ kind: "edit", content: [{ type: "diff", path: `${ws}/a`, oldText: null, newText: "new\n" }] }),
    },
  });
  box.write("a", "old\n");
  await thread.send("go");
  const decision = await thread.decision();
  expect([decision.title, await thread.changedLines(decision.entryId)]).toEqual([
    "Wants to change a",
    ["-1 old", "+1 new"],
  ]);
});

test("a permission shows the agent's options and whole command, and declining never allows", async () => {
  const options = ["allow_always", "allow_once", "allow_always", "novel"].map((kind, n) => ({
    optionId: `o${n}`,
    name: `${n}`,
    kind,
  }));
  const { thread } = await start({
    values: { options },
    turns: {
      go: async ({ ask, say, update, options }) => {
        const asked = ask({ kind: "execute", title: "ls", rawInput: { command: "ls\nrm -r x" } }, options);
        update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "in_progress" });
        say(await asked);
      },
    },
  });
  await thread.send("go");
  const decision = await thread.decision();
  expect(decision.options.map((option) => option.id)).toEqual(["o0", "o1", "o2", "o3"]);
  expect((await thread.entries("tool"))[0].command).toBe("ls\nrm -r x");
  await thread.call("agent_decide", { decisionId: decision.id, answer: { optionId: "o2" } });
  expect(await thread.reply()).toBe("o2");

  await thread.send("go");
  await thread.decide("reject_once");
  expect(await thread.reply()).toBe("cancelled");
});

test("the reason for rejecting a permission is the next prompt", async () => {
  const { box, thread } = await start({ turns: { go: async ({ ask, say }) => say(await ask()) } });
  await thread.send("go");
  await thread.decide("reject_once", { reason: "use make" });
  await expect.poll(() => box.prompts()).toEqual([["go"], ["use make"]]);
});

test("a known agent is put in its asking mode; the user's own choice replaces that and survives a restart", async () => {
  const availableModes = ["auto", "default", "auto-edit"].map((id) => ({ id, name: id }));
  let { box, thread } = await start({
    name: "qwen-code",
    session: { modes: { currentModeId: "auto", availableModes } },
    turns: { write },
  });
  box.write("a", BEFORE);
  await thread.turn("hi");
  expect((await thread.state()).edits).toBe("asks");
  await thread.call("agent_set_option", { optionId: "tiller:mode", value: "auto-edit" });

  thread = await restart(thread);
  expect([await thread.say("write"), box.read("a"), (await thread.state()).edits]).toEqual([
    "written",
    AFTER,
    "direct",
  ]);
  expect(box.sent("session/set_mode").map((params) => params.modeId)).toEqual(["default", "auto-edit", "auto-edit"]);
});

test("a folder that was opened to one agent is closed to the next", async () => {
  const turns = { peek: ({ read, out }) => read(`${out}/x`) };
  const { box, thread } = await start({ turns });
  box.write("../out/x", "x").mock({ id: "other", turns });
  await thread.send("peek");
  await thread.decide("allow_always");
  await thread.ended();
  expect(await thread.turn("peek")).toMatchObject({ stopReason: "end_turn" });
  await thread.call("thread_set_model", { model: "acp:other" });
  await thread.send("peek");
  expect(await thread.decision()).toMatchObject({ outside: true });
});

test("questions asked out of sight wait in their thread, and are answered in any order", async () => {
  const go = async ({ ask, say }) =>
    say(String(await Promise.all(["a", "b"].map((toolCallId) => ask({ toolCallId })))));
  const { core, thread } = await start({ turns: { go } });
  await thread.send("go");
  await (await core.newThread()).open();
  const [first, second] = await thread.until(({ decisions }) => decisions.length === 2 && decisions);
  await thread.call("agent_decide", { decisionId: second.id, answer: { optionId: "n" } });
  await thread.call("agent_decide", { decisionId: first.id, answer: { optionId: "y" } });
  expect(await thread.reply()).toBe("y,n");
});
