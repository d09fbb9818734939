// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the files under test have variables of this form

import { execFileSync } from "node:child_process";
import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serve, TOKEN } from "../remote/network.js";
import { Core } from "../support/core.js";
import { startKeychain, withoutKeychain } from "../support/keychain.js";
import { Sandbox } from "../support/sandbox.js";

const turns = { env: ({ say }) => say(`${process.env.MY_KEY} ${process.env.ANTHROPIC_API_KEY}`) };

function editing(box) {
  const core = new Core(box);
  const path = join(box.data, "settings.json");
  const form = async (id) => (await core.call("settings_read")).agents.find((entry) => entry.form.id === id).form;
  async function change(id, fields) {
    const was = await form(id);
    await core.call("settings_save_agent", { agent: { ...was, ...fields }, was });
  }
  return {
    core,
    path,
    form,
    change,
    file: () => box.read(path),
    add: (agent) => core.call("settings_save_agent", { agent }),
  };
}

test("edits keep the file's comments, spelling, line ends, mode and link", async () => {
  const box = new Sandbox();
  const { core, path, change, file, add } = editing(box);
  const lines = (title, arg, env) => [
    "\ufeff// Mine",
    "{",
    '\t"Agents": [',
    "\t\t// The first",
    "\t\t{",
    `\t\t\t"ID": "a", "Title": "${title}", "command": "x", // stays`,
    '\t\t\t"args": [',
    '\t\t\t\t"--one", // why',
    `\t\t\t\t"${arg}",`,
    "\t\t\t],",
    `\t\t\t"env": { /* none secret */ "a_b": "1", "AB": "${env}" },`,
    "\t\t},",
    "\t],",
    "}",
    "",
  ];
  await core.call("agents_list");
  box.write("../out/real.json", lines("Old", "--two", "2").join("\r\n"), { mode: 0o640 });
  symlinkSync(join(box.out, "real.json"), path);
  const text = (name, text) => ({ name, value: { type: "text", text } });
  await change("a", { title: 'N"ew', args: ["--one", "C:\\x"], env: [text("a_b", "1"), text("AB", "3")] });
  const edited = lines('N\\"ew', "C:\\\\x", "3").join("\r\n");
  expect(file()).toBe(edited);

  await add({ id: "b", command: "y", writePolicy: "direct" });
  expect(file()).toMatch(/\{\r\n\t+"id": "b",\r\n\t+"command": "y",\r\n\t+"writePolicy": "direct",\r\n\t+\}/);
  await core.call("settings_remove_agent", { id: "b" });
  expect(file()).toBe(edited);
  expect([lstatSync(path).isSymbolicLink(), statSync(path).mode & 0o777]).toEqual([true, 0o640]);
  chmodSync(path, 0o440);
  await expect(add({ id: "b", command: "y" })).rejects.toThrow("read-only");
});

test("an edit made in the file is announced, and survives a form that was already open", async () => {
  const box = new Sandbox().agent({ id: "a", command: "x" });
  const { core, form, file } = editing(box);
  const was = await form("a");
  const revision = await core.call("settings_wait");
  const waiting = core.call("settings_wait", { revision });
  box.agent({ id: "a", command: "outside" });
  expect(await waiting).not.toBe(revision);
  await core.call("settings_save_agent", { agent: { ...was, id: "b", title: "Inside" }, was });
  expect(JSON.parse(file()).agents).toEqual([{ id: "b", command: "outside", title: "Inside" }]);
  await expect(core.call("settings_save_agent", { agent: was, was })).rejects.toThrow("has just been removed");
});

test("a remote agent is tested with its token, and a wrong one is named", async () => {
  const box = new Sandbox();
  const far = new Sandbox().mock({ capabilities: { loadSession: true } });
  const url = `ws://127.0.0.1:${(await serve(far)).port}/acp`;
  const testWith = async (token) => {
    box.agent({ id: "far", url, tokenEnv: "FAR_TOKEN", cwd: far.ws }).env.FAR_TOKEN = token;
    return box.tiller(["agents", "test", "far"]);
  };
  expect(await testWith(TOKEN)).toMatchObject({ status: 0, stdout: expect.stringContaining("loadSession") });
  expect(await testWith("wrong")).toMatchObject({ status: 1, stderr: expect.stringContaining("token") });
});

test("a known agent is adjusted, disabled and reset without naming its command", async () => {
  const box = new Sandbox().write("../out/gemini", '#!/bin/sh\necho "$* $MODE" >&2; exit 3\n', { mode: 0o755 });
  box.env.PATH += `:${box.out}`;
  const { core, change, file } = editing(box);
  const offered = async () => (await core.call("agents_list")).agents.some((agent) => agent.id === "gemini");
  await change("gemini", { disabled: true, env: [{ name: "MODE", value: { type: "text", text: "fast" } }] });
  expect(JSON.parse(file()).agents).toEqual([{ id: "gemini", enabled: false, env: { MODE: "fast" } }]);
  expect(await offered()).toBe(false);
  await expect(core.call("agents_test", { id: "gemini" })).rejects.toThrow(
    "Gemini CLI exited with status 3.\n--acp fast",
  );
  await core.call("settings_remove_agent", { id: "gemini" });
  expect(await offered()).toBe(true);
});

test("a form that cannot work is refused, and the file stays as it was", async () => {
  const box = new Sandbox().agent({ id: "a", command: "x" });
  const { path, add, file } = editing(box);
  const env = (name, type, text) => ({ id: "b", command: "x", env: [{ name, value: { type, text } }] });
  const before = file();
  for (const [agent, message] of [
    [{ id: "A", command: "x" }, "There already is an agent"],
    [{ id: "b c", command: "x" }, "letters, digits"],
    [{ id: "b" }, 'needs a "command" or a "url"'],
    [{ id: "b", url: "host.test/acp" }, "starts with wss://"],
    [{ id: "b", url: "wss://me:pw@host.test" }, "holds a password"],
    [env("A=B", "text", "1"), "no = in it"],
    [env("MY_KEY", "text", "sk-1"), "looks like a secret"],
    [env("MY_KEY", "variable", "sk-ant-1"), "rather than its value"],
  ]) {
    await expect(add(agent)).rejects.toThrow(message);
  }
  expect(file()).toBe(before);
  box.write(path, '{"agents": [\n{"id": ');
  await expect(add({ id: "b", command: "x" })).rejects.toThrow(/line 2.*Correct the file/);
  expect(file()).toBe('{"agents": [\n{"id": ');
});

test("a secret lives in the keychain, reaches only its own agent, and goes with its entry", async () => {
  const box = new Sandbox().mock({ turns });
  const secrets = await startKeychain(box);
  const { core, form, change } = editing(box);
  const secret = (text) => ({ type: "secret", text });
  await change("mock", { env: [{ name: "MY_KEY", value: secret("hunter-old") }] });
  await change("mock", { env: [{ name: "MY_KEY", value: secret("hunter-new\n") }] });
  await change("mock", { id: "renamed" });
  await core.call("settings_save_provider", { provider: "anthropic", baseUrl: "", apiKey: secret("hunter-key") });
  expect(secrets()).toEqual(["hunter-key", "hunter-new"]);
  expect((await form("renamed")).env).toEqual([{ name: "MY_KEY", value: { type: "inKeychain" } }]);
  expect(JSON.stringify(await core.call("settings_read"))).not.toContain("hunter");
  expect(() => execFileSync("grep", ["-r", "hunter", box.data])).toThrow();

  expect(await (await core.newThread("acp:renamed")).say("env")).toBe("hunter-new undefined");
  await core.call("settings_remove_agent", { id: "renamed" });
  await core.call("settings_save_provider", { provider: "anthropic", baseUrl: "" });
  expect(secrets()).toEqual([]);
});

test("with no keychain Tiller says so, and takes the secret from a variable", async () => {
  const box = await withoutKeychain(new Sandbox().mock({ turns, settings: { env: { OLD_TOKEN: "hunter" } } }));
  box.env.SOURCE = "from-env";
  const { core, form, change, file } = editing(box);
  const { env } = await form("mock");
  const key = (type, text) => change("mock", { env: [...env, { name: "MY_KEY", value: { type, text } }] });
  expect(env).toEqual([{ name: "OLD_TOKEN", value: { type: "inFile" } }]);
  expect(await core.call("settings_keychain_problem")).toContain("No keychain");
  await expect(key("secret", "sk-1")).rejects.toThrow("environment variable");
  await key("variable", "MISSING");
  await expect(core.call("agents_test", { id: "mock" })).rejects.toThrow("the variable MISSING, which is not set");
  await key("variable", "$SOURCE");
  expect(JSON.parse(file()).agents[0].env).toEqual({ OLD_TOKEN: "hunter", MY_KEY: "${env:SOURCE}" });
  expect(await (await core.newThread()).say("env")).toBe("from-env undefined");
});

test("`tiller agents test` prints capabilities by their ACP names, or the real error", async () => {
  const capabilities = {
    loadSession: true,
    promptCapabilities: { image: true, audio: false },
    sessionCapabilities: { resume: {} },
  };
  const box = new Sandbox().mock({ capabilities, authMethods: [{ id: "web", name: "Browser" }] });
  const { status, stdout } = await box.tiller(["agents", "test", "mock"]);
  expect([status, stdout.match(/(?<=capability +)\S+/g)]).toEqual([
    0,
    ["loadSession", "promptCapabilities.image", "sessionCapabilities.resume"],
  ]);
  expect(stdout).toContain("web (Browser)");
  expect(box.frames().flatMap(({ message }) => message.method ?? [])).toEqual(["initialize"]);

  box.agent({
    id: "bad",
    command: "sh",
    args: ["-c", 'echo "bad key $A_KEY" >&2; exit 7'],
    env: { A_KEY: "hunter22" },
  });
  const failed = await box.tiller(["agents", "test", "acp:bad"]);
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringMatching(/status 7\.\nbad key/) });
  expect(failed.stderr).not.toContain("hunter22");
  expect(await box.tiller(["agents", "test", "nobody"])).toMatchObject({ status: 2 });
});

test("a test that hangs can be stopped, and its agent ends", async () => {
  const box = new Sandbox().mock({ methods: { initialize: ({ never }) => never() } });
  const core = new Core(box);
  const stopped = expect(core.call("agents_test", { id: "mock" })).rejects.toThrow("Cancelled.");
  await expect.poll(() => box.sent("initialize")).toHaveLength(1);
  await core.call("agents_stop_test", { id: "mock" });
  await stopped;
  await expect.poll(() => box.children()).toEqual([]);
});

test("OAB Studio's agents are imported once, with their tokens kept out of the file", async () => {
  const box = new Sandbox();
  const secrets = await startKeychain(box);
  const studio = (name, text) => box.write(join(box.home, ".config/oab-studio", name), text);
  const agents = () => JSON.parse(box.read(join(box.data, "settings.json"))).agents;
  studio("remote.toml", '\ufeffURL = "ws://gateway.test/acp"\r\ntoken = "hunter-1"\r\n');
  expect((await box.tiller(["agents", "import"])).stdout).toMatch(/Added acp:openab.*unencrypted to gateway\.test/);
  expect((await box.tiller(["agents", "import"])).stdout).toContain("already there");
  expect(agents()).toMatchObject([
    { url: "ws://gateway.test/acp", cwd: "/", token: expect.stringContaining("keychain") },
  ]);
  expect(secrets()).toEqual(["hunter-1"]);

  const bare = await withoutKeychain(new Sandbox());
  bare.write("agents.toml", '[[agent]]\nname = "Team One"\nurl = "wss://a.test"\ntoken = "hunter-2"\ncwd = "/srv"\n');
  expect((await bare.tiller(["agents", "import", "agents.toml"])).stdout).toContain("TILLER_TEAM_ONE_TOKEN");
  expect(JSON.parse(bare.read(join(bare.data, "settings.json"))).agents).toEqual([
    { id: "team-one", title: "Team One", url: "wss://a.test", cwd: "/srv", tokenEnv: "TILLER_TEAM_ONE_TOKEN" },
  ]);
  const broken = await bare.write("bad.toml", '\ntoken = "hunter-3\n').tiller(["agents", "import", "bad.toml"]);
  expect([broken.status, broken.stderr.includes("line 2"), broken.stderr.includes("hunter")]).toEqual([2, true, false]);
});

test.each([
  ["restores its session with them", { sessionCapabilities: { resume: {} } }, "new undefined"],
  ["keeps its session if the agent could not restore it", {}, "old undefined"],
])("after a change of settings, an open thread %s", async (_, capabilities, reply) => {
  const script = (MY_KEY) => ({ turns, capabilities, settings: { env: { MY_KEY } } });
  const box = new Sandbox().mock(script("old"));
  const thread = await new Core(box).newThread();
  await thread.say("env");
  await thread.say("env");
  expect(box.sent("initialize")).toHaveLength(1);
  box.mock(script("new"));
  expect([await thread.say("env"), await thread.texts("notice")]).toEqual([reply, []]);
});

test("an agent cannot take the id of one that Tiller finds by itself, and an entry that does is pointed out", async () => {
  const box = new Sandbox();
  const { add } = editing(box);
  await expect(add({ id: "Claude", command: "x" })).rejects.toThrow("belongs to Claude Agent");
  await expect(add({ id: "demo", url: "wss://host.test" })).rejects.toThrow("belongs to Demo agent");
  expect(await box.agent({ id: "demo", command: "sh" }).tiller(["agents"])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('"demo" hides Demo agent'),
  });
});

test("an agent that cannot start says what is there instead of its program", async () => {
  const box = new Sandbox().write("../out/plain", "").write("../out/claude", "", { mode: 0o755 });
  box.env.PATH += `:${box.out}`;
  box.agent({ id: "plain", command: "plain" }).agent({ id: "folder", command: box.out });
  const listed = (await box.tiller(["agents"])).stdout;
  for (const [id, why] of [
    ["plain", `${box.out}/plain is not executable`],
    ["folder", `${box.out} is a folder`],
    ["claude", "Claude Code is installed, but not its ACP adapter"],
  ]) {
    expect(listed).toContain(why);
    expect((await box.tiller(["run", "--model", `acp:${id}`, "hi"])).stderr).toContain(why);
  }
  expect(listed).toMatch(/acp:codex +Codex +not installed/);
});
