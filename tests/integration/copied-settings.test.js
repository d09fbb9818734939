// Settings as people copy them from other tools and from READMEs.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the files under test have variables of this form

import { join } from "node:path";
import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { startKeychain } from "../support/keychain.js";
import { Sandbox } from "../support/sandbox.js";

const save = (box, name, content) =>
  box.write(join(box.data, name), content.length ? content : JSON.stringify(content));
const hello = (box, model = "acp:mock") => box.tiller(["run", "--model", model, "hi"]);

async function forwarded(box, file) {
  expect(await hello(save(box, "mcp.json", file))).toMatchObject({ status: 0 });
  return box.sent("session/new").at(-1).mcpServers;
}

test.each([
  ["Copilot", { mcpServers: { a: { type: "local", command: "cat", args: ["-u"], env: { K: "2" }, tools: ["*"] } } }],
  ["OpenCode", { model: "m", mcp: { a: { type: "local", command: ["cat", "-u"], environment: { K: "{env:TWO}" } } } }],
  ["Zed", { context_servers: { a: { command: "cat", args: ["-u"], env: { K: "2" } } } }],
])("an MCP server in %s's form is forwarded, with no warning", async (_, file) => {
  const box = new Sandbox().mock();
  box.env.TWO = "2";
  expect(await forwarded(box, file)).toEqual([
    { name: "a", command: "/usr/bin/cat", args: ["-u"], env: [{ name: "K", value: "2" }] },
  ]);
  expect(await box.tiller(["mcp"])).toMatchObject({ status: 0, stderr: "" });
});

test("OpenCode's remote server is an HTTP one, and a key that Tiller ignores is named", async () => {
  const box = new Sandbox().mock({ capabilities: { mcpCapabilities: { http: true } } });
  const file = { mcp: { a: { type: "remote", url: "http://127.0.0.1:9/mcp", oauth: false } } };
  expect(await forwarded(box, file)).toMatchObject([{ type: "http", name: "a" }]);
  expect(await box.tiller(["mcp"])).toMatchObject({ status: 0, stderr: expect.stringContaining("ignores oauth") });
});

test("a tilde in an argument is this machine's home, unless the argument goes to another machine", async () => {
  const box = new Sandbox().mock().write("../out/ssh", '#!/bin/sh\necho "$2" >&2; exit 3\n', { mode: 0o755 });
  const [mock] = box.agents;
  box
    .write(join(box.home, "mock.json"), box.read(mock.args[1]))
    .agent({ ...mock, args: [mock.args[0], "~/mock.json"] });
  const mcpServers = {
    a: { command: "cat", args: ["~/notes", "HEAD~1"] },
    b: { command: "ssh", args: ["desk", "~/b"] },
  };
  const argsSent = async () => (await forwarded(box, { mcpServers })).map((server) => server.args);
  expect(await argsSent()).toEqual([
    [join(box.home, "notes"), "HEAD~1"],
    ["desk", "~/b"],
  ]);

  box.agent({ ...mock, cwd: "/srv", localAccess: true });
  expect((await argsSent())[0]).toEqual(["~/notes", "HEAD~1"]);
  box.agent({ id: "desk", command: join(box.out, "ssh"), args: ["desk", "~/bin/agent"] });
  expect((await box.tiller(["agents", "test", "desk"])).stderr).toContain("status 3.\n~/bin/agent");
});

test("Zed's agent_servers work where they are pasted, and Settings edits them there", async () => {
  const box = new Sandbox().mock();
  const [{ command, args }] = box.agents;
  const entry = { type: "custom", command, args, env: {} };
  save(box, "settings.json", { agent_servers: { "My Helper": entry, "far-off": { type: "registry" } } });
  expect(await hello(box, "acp:my-helper")).toMatchObject({ status: 0, stdout: "You said: hi\n" });
  expect(await box.tiller(["agents"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/acp:my-helper +My Helper/),
    stderr: expect.stringMatching(/^[^\n]*"far-off" has no "command".*ACP Registry\.\n$/),
  });

  const core = new Core(box);
  const stored = () => JSON.parse(box.read(join(box.data, "settings.json")));
  const was = (await core.call("settings_read")).agents[0].form;
  await core.call("settings_save_agent", { agent: { ...was, id: "mine", writePolicy: "direct" }, was });
  expect(stored().agent_servers["My Helper"]).toEqual({ ...entry, id: "mine", writePolicy: "direct" });
  await core.call("settings_remove_agent", { id: "mine" });
  expect(stored()).toEqual({ agent_servers: { "far-off": { type: "registry" } } });
});

test("Zed's agents are imported once, under ids of their own and with their keys in the keychain", async () => {
  const box = new Sandbox().mock();
  const secrets = await startKeychain(box);
  const [{ command, args }] = box.agents;
  const agent_servers = { Claude: { command, args, env: { MY_KEY: "hunter22" } }, gemini: { type: "registry" } };
  save(box, "settings.json", {}).write("zed.json", `// Zed\n${JSON.stringify({ theme: "One", agent_servers })}`);
  expect((await box.tiller(["agents", "import", "zed.json"])).stdout).toBe(
    "Added acp:claude-2. Its MY_KEY is in the keychain.\n",
  );
  expect((await box.tiller(["agents", "import", "zed.json"])).stdout).toContain("already there");
  expect([secrets(), (await hello(box, "acp:claude-2")).stdout]).toEqual([["hunter22"], "You said: hi\n"]);
});

test.each([
  ["settings.json", "agents"],
  ["mcp.json", "mcp"],
])("%s with its code fence, or without its braces, is refused with that cause", async (name, command) => {
  const box = new Sandbox();
  const complaint = async (text) => (await save(box, name, text).tiller([command])).stderr;
  expect(await complaint("\ufeff```json\r\n{}\r\n```\r\n")).toMatch(/line 1: this is a Markdown code fence.*```/);
  expect(await complaint("{\n}\n```\n")).toMatch(/line 3: this is a Markdown code fence/);
  expect(await complaint('"mcpServers": {}')).toContain("the whole file must be inside { }");
});

test("an unknown key is a warning, and a mistake still a failure", async () => {
  const box = new Sandbox().mock();
  const agents = [{ ...box.agents[0], favouriteModels: [] }];
  save(box, "settings.json", { colourScheme: "dark", agents });
  expect(await box.tiller(["agents"])).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/"colourScheme" is ignored.*"favouriteModels" is ignored/s),
  });
  expect((await new Core(box).call("agents_list")).problems).toEqual([]);
  save(box, "settings.json", { agents: [...agents, { command: "x" }] });
  expect(await box.tiller(["agents"])).toMatchObject({ status: 2, stderr: expect.stringContaining('needs an "id"') });
});
