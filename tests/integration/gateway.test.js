import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Gateway } from "../remote/gateway.js";
import { addRemote, connected } from "../remote/network.js";
import { Core } from "../support/core.js";
import { ROOT, Sandbox } from "../support/sandbox.js";

const PROJECT = "tiller-project";
const NOTES = { command: process.execPath, args: [join(ROOT, "tests/remote/notes-server.mjs")] };
const notesServers = (box) => box.processes().filter(({ command }) => /^\S*node .*notes-server/.test(command));

async function start(settings, { mcpServers, ...options } = {}) {
  const box = new Sandbox();
  const gateway = await Gateway.start(box, options);
  addRemote(box, gateway.url, settings);
  box.write(`${box.data}/mcp.json`, JSON.stringify({ mcpServers: mcpServers ?? { notes: NOTES } }));
  return { box, gateway, thread: await new Core(box).newThread("acp:far") };
}

test("a gateway's one chunk is the reply, nothing is published unasked, and its session id is not logged", async () => {
  const { gateway, thread } = await start();
  expect(await thread.say("hi")).toBe("You said: hi");
  expect(gateway.socket.protocol).toBe("acp.v1");
  expect(gateway.got("session/new")[0].mcpServers).toEqual([]);
  expect(await gateway.request("mcp/connect", { acpId: PROJECT })).toHaveProperty("error");
  const log = JSON.stringify(await thread.call("agent_log", { model: "acp:far" }));
  expect(log).toContain("session/prompt");
  expect(log).not.toContain(gateway.got("session/prompt")[0].sessionId);
});

test.each([true, false])(
  "its error codes ask for no sign-in and lose no session (announced: %s)",
  async (announces) => {
    const { gateway, thread } = await start({}, { announces });
    await thread.turn("one");
    gateway.errors["session/prompt"] = { code: -32000, message: "Overloaded" };
    expect((await thread.turn("two")).message).toBe("far is overloaded (Overloaded). Try again in a moment.");

    gateway.errors = { "session/resume": { code: -32001, message: "Session busy" } };
    gateway.socket.terminate();
    await thread.until(({ connection }) => /still busy/.test(connection?.reason));
    gateway.errors = {};
    expect(await thread.say("three")).toBe("You said: three");
    expect(gateway.got("session/new")).toHaveLength(1);
  },
);

test("a prompt past the gateway's limit is refused here, and the link stays", async () => {
  const { gateway, thread } = await start();
  expect((await thread.turn('"'.repeat(600_000))).message).toContain("at most 1 MiB");
  expect(gateway.got("session/prompt")).toEqual([]);
  expect(await thread.say("short")).toBe("You said: short");
  expect(gateway.got("initialize")).toHaveLength(1);
});

test("published tools work before and after a resume, and a write waits for the diff card", async () => {
  const mcpServers = { notes: { ...NOTES, env: { GREETING: "Hello" } }, unpicked: NOTES };
  const { box, gateway, thread } = await start({ publishProject: true, publishServers: ["notes"] }, { mcpServers });
  box.write("a.txt", "one\r\ntwo\r\n");
  const edit = (from, to) => gateway.tool(PROJECT, "edit_file", { path: "a.txt", old_text: from, new_text: to });
  gateway.turns = {
    echo: () => gateway.tool("notes", "echo", { text: "there" }),
    first: () => edit("two", "TWO"),
    second: () => edit("one", "ONE"),
  };

  expect(await thread.say("echo")).toBe("Hello there");
  await thread.send("first");
  expect(await thread.changedLines((await thread.decision()).entryId)).toEqual(["-2 two", "+2 TWO"]);
  expect(box.read("a.txt")).toBe("one\r\ntwo\r\n");
  await thread.decide("allow_once");
  expect([await thread.reply(), box.read("a.txt")]).toEqual(["Written.", "one\r\nTWO\r\n"]);

  gateway.socket.terminate();
  await expect.poll(() => gateway.got("session/resume")).toHaveLength(1);
  await connected(thread);
  const before = gateway.got("session/new")[0].mcpServers;
  const after = gateway.got("session/resume")[0].mcpServers;
  expect(after).toEqual([PROJECT, "notes"].map((name) => ({ type: "acp", id: expect.any(String), name })));
  expect(await gateway.request("mcp/connect", { acpId: before[0].id })).toHaveProperty("error");

  expect(await thread.say("echo")).toBe("Hello there");
  await expect.poll(() => notesServers(box)).toHaveLength(1);
  await thread.send("second");
  await thread.decide("reject_once", { reason: "Keep it." });
  expect(await thread.reply()).toMatch(/^failed: The user rejected.*Keep it\./);
  expect(box.read("a.txt")).toBe("one\r\nTWO\r\n");
  await thread.call("thread_delete");
  await expect.poll(() => notesServers(box)).toEqual([]);
});

test("the project tools replace a file only as the agent last saw it", async () => {
  const { box, gateway, thread } = await start({ publishProject: true });
  box.write("a.txt", "one\n");
  await thread.turn("hi");
  const write = () => gateway.tool(PROJECT, "write_file", { path: "a.txt", content: "ONE\n" });
  const read = () => gateway.tool(PROJECT, "read_file", { path: "a.txt" });

  expect(await write()).toMatch(/^failed: .*was not written.*Read it again/);
  await read();
  box.write("a.txt", "one\nmine\n");
  expect(await write()).toMatch(/^failed: .*has changed since you last saw it/);
  expect(await read()).toBe("one\nmine\n");
  gateway.turns.write = write;
  await thread.send("write");
  await thread.decide("allow_once");
  expect([await thread.reply(), box.read("a.txt")]).toEqual(["Written.", "ONE\n"]);
});

test("the project tools list, search and read the project, and nothing else", async () => {
  const { box, gateway, thread } = await start({ publishProject: true });
  box.write("src/a.rs", "fn plum() {}\nb\n").write(".gitignore", "built\n").write("built", "plum");
  box.write(".git/config", "plum").write(`${box.out}/private`, "plum");
  symlinkSync(box.out, box.path("door"));
  await thread.turn("hi");
  const tool = (name, args) => gateway.tool(PROJECT, name, args);

  const { tools } = (await gateway.mcp(PROJECT, "tools/list")).result;
  expect(tools.map(({ name }) => name)).toEqual(["list_files", "search", "read_file", "write_file", "edit_file"]);
  expect(await tool("list_files")).toBe(".gitignore\ndoor\nsrc/a.rs\n");
  expect(await tool("search", { pattern: "plum" })).toBe("src/a.rs:1: fn plum() {}\n");
  expect(await tool("read_file", { path: "src/a.rs", line: 2 })).toBe("b\n");
  for (const path of ["../out/private", `${box.out}/private`, "door/private", ".git/config", ".git"]) {
    for (const name of ["read_file", "write_file", "search", "list_files"]) {
      expect(await tool(name, { path, content: "x", pattern: "plum" })).toMatch(/^failed: .*(outside|not published)/);
    }
  }
  expect(await tool("read_file", {})).toContain("path is missing");
  expect(await tool("edit_file", { path: "src/a.rs", old_text: "\n", new_text: "" })).toContain("occurs 2 times");
  expect(await tool("shell", {})).toContain("no tool called shell");
  await thread.core.call("rule_add", { rule: { effect: "deny", kind: "read", pattern: "/src", project: null } });
  expect(await tool("search", { pattern: "plum", path: "src/a.rs" })).toMatch(/^Nothing was found.*\n.*rules deny/);
  const { sessionId } = gateway.got("session/prompt")[0];
  expect(await gateway.request("fs/read_text_file", { sessionId, path: box.path("built") })).toHaveProperty("error");
});

test.each(["mcp/cancel", "mcp/disconnect"])("%s withdraws the card of a write", async (method) => {
  const { box, gateway, thread } = await start({ publishProject: true });
  gateway.turns.write = () => gateway.tool(PROJECT, "write_file", { path: "new.txt", content: "x" });
  await thread.send("write");
  await thread.decision();
  if (method === "mcp/cancel") gateway.send({ method, params: { requestId: gateway.lastId } });
  else expect((await gateway.request(method, { connectionId: gateway.tunnels[PROJECT] })).result).toEqual({});
  expect(await thread.reply()).toMatch(/^failed: .*cancelled/i);
  expect([(await thread.state()).decisions, box.read("new.txt")]).toEqual([[], null]);
});

test("a published server's errors, death and outsize results cost one call each", async () => {
  const mcpServers = { notes: { ...NOTES, env: { GREETING: "Hello" } } };
  const { gateway, thread } = await start({ publishServers: ["notes"] }, { mcpServers });
  await thread.turn("hi");
  expect((await gateway.mcp("notes", "tools/list")).result.tools).toHaveLength(3);
  expect((await gateway.mcp("notes", "tools/call", { name: "nope" })).error).toMatchObject({ code: -32602 });
  expect(await gateway.tool("notes", "fill", { bytes: 8 << 20 })).toContain("limit of 8 MiB");
  expect(await gateway.tool("notes", "die", {})).toContain("stopped answering");
  await expect.poll(() => gateway.tool("notes", "echo", { text: "again" })).toBe("Hello again");
});

test("with publishAsks a call waits, shows its arguments, and is no command that a rule could allow", async () => {
  const mcpServers = { notes: { ...NOTES, env: { GREETING: "Hello" } } };
  const { box, gateway, thread } = await start({ publishServers: ["notes"], publishAsks: true }, { mcpServers });
  await thread.core.call("rule_add", { rule: { effect: "allow", kind: "command", pattern: "ls", project: null } });
  gateway.turns.echo = () => gateway.tool("notes", "echo", { text: "there", command: "ls" });

  await thread.send("echo");
  const { title, entryId } = await thread.decision();
  expect(title).toContain("notes · echo");
  expect((await thread.call("entry_detail", { entryId })).input).toEqual([
    { name: "text", value: "there" },
    { name: "command", value: "ls" },
  ]);
  await thread.decide("reject_once");
  expect([await thread.reply(), notesServers(box)]).toEqual(["failed: The user rejected this call.", []]);

  await thread.send("echo");
  const allowed = await thread.decide("allow_once");
  expect(await thread.reply()).toBe("Hello there");
  expect((await thread.call("entry_detail", allowed)).output).toEqual([{ type: "text", text: "Hello there" }]);

  await thread.send("echo");
  await thread.decision();
  gateway.send({ method: "mcp/cancel", params: { requestId: gateway.lastId } });
  expect(await thread.reply()).toMatch(/^failed: .*cancelled/i);
  expect(await thread.entries("tool")).toMatchObject([
    { verdict: { outcome: "rejected" } },
    { verdict: { outcome: "allowed" }, status: "completed" },
    { verdict: { outcome: "withdrawn" } },
  ]);

  const outsideATurn = gateway.turns.echo();
  await thread.decide("allow_once");
  expect(await outsideATurn).toBe("Hello there");
});

test.each([
  ["approve", "edit"],
  ["direct", "other"],
])("with publishAsks and writePolicy %s, each project tool asks once", async (writePolicy, subject) => {
  const { box, gateway, thread } = await start({ publishProject: true, publishAsks: true, writePolicy });
  box.write("a.txt", "one\n");
  gateway.turns.read = () => gateway.tool(PROJECT, "read_file", { path: "a.txt" });
  gateway.turns.write = () => gateway.tool(PROJECT, "write_file", { path: "a.txt", content: "ONE\n" });
  await thread.send("read");
  expect((await thread.decide("allow_once")).title).toContain("read_file");
  expect(await thread.reply()).toBe("one\n");
  await thread.send("write");
  expect(await thread.decide("allow_once")).toMatchObject({ subject });
  expect([await thread.reply(), box.read("a.txt")]).toEqual(["Written.", "ONE\n"]);
});

test("publishAsks goes through the gate under tiller run too, and ends a link that did not ask", async () => {
  const { box, gateway, thread } = await start({ publishServers: ["notes"] });
  gateway.turns.echo = () => gateway.tool("notes", "echo", { text: "there" });
  await thread.turn("echo");
  const { socket } = gateway;
  addRemote(box, gateway.url, { publishServers: ["notes"], publishAsks: true });
  await expect.poll(() => socket.readyState).toBe(socket.CLOSED);
  const run = async (approve) => (await box.tiller(["run", "--model", "acp:far", "--approve", approve, "echo"])).stdout;
  expect(await run("edits")).toContain("rejected");
  expect(await run("all")).toContain("there");
});

test("servers that cannot be published are named", async () => {
  const names = [..."abcdefghi"];
  const mcpServers = Object.fromEntries(names.map((name) => [name, NOTES]));
  const { gateway, thread } = await start({ publishServers: ["gone", ...names] }, { mcpServers });
  await thread.turn("hi");
  expect(Object.keys(gateway.tunnels)).toEqual(names.slice(0, 8));
  expect(await thread.texts("notice")).toEqual([
    expect.stringMatching(/gone was not published.*mcp\.json/),
    expect.stringMatching(/i was not published.*at most 8/),
  ]);
});

test("a write through the project tools can be undone, and is not published once the user says so", async () => {
  const { box, gateway, thread } = await start({ publishProject: true });
  gateway.turns.write = () => gateway.tool(PROJECT, "write_file", { path: "new.txt", content: "x" });
  await thread.send("write");
  await thread.decide("allow_once");
  expect([await thread.reply(), box.read("new.txt")]).toEqual(["Written.", "x"]);
  expect(await box.tiller(["undo", thread.id])).toMatchObject({ status: 0 });
  expect(box.read("new.txt")).toBe(null);

  addRemote(box, gateway.url);
  await thread.turn("hi");
  expect(gateway.got("session/resume")).toMatchObject([{ mcpServers: [] }]);
});

test("a message past the size limit ends the link, and the next send dials again", async () => {
  const { gateway, thread } = await start();
  gateway.turns.huge = () => "x".repeat(64 << 20);
  expect((await thread.turn("huge")).message).toBe("far sent a message larger than the limit of 64 MiB.");
  expect((await thread.state()).connection).toBe(null);
  expect(await thread.say("hi")).toBe("You said: hi");
});
