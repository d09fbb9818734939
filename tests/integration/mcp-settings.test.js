// Adding, editing, pasting and testing MCP servers in Settings.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the files under test have variables of this form

import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listen } from "../remote/network.js";
import { Core } from "../support/core.js";
import { startKeychain, withoutKeychain } from "../support/keychain.js";
import { ROOT, Sandbox } from "../support/sandbox.js";

const NOTES = { command: process.execPath, args: [join(ROOT, "tests/remote/notes-server.mjs")] };

function editing(box, content) {
  const path = join(box.data, "mcp.json");
  if (content) box.write(path, content.length ? content : JSON.stringify(content));
  const core = new Core(box);
  async function change(name, fields) {
    const was = await core.call("mcp_form", { name });
    await core.call("mcp_save", { server: { ...was, ...fields }, was });
  }
  return {
    core,
    change,
    file: () => box.read(path),
    add: (server) => core.call("mcp_save", { server }),
    paste: (text) => core.call("mcp_paste", { text }),
    listed: async () => (await core.call("mcp_list", { project: box.ws })).user.servers,
  };
}

test("a server's secrets live in the keychain, reach the agent, and go with its entry", async () => {
  const box = new Sandbox().mock({ capabilities: { mcpCapabilities: { http: true } } });
  const secrets = await startKeychain(box);
  const { core, add, change } = editing(box);
  const secret = (name, text) => [{ name, value: { type: "secret", text } }];
  await add({ name: "a", command: "cat", env: secret("MY_KEY", "hunter-${1}") });
  await add({ name: "b", transport: "http", url: "http://127.0.0.1:9", headers: secret("Authorization", "hunter-2") });
  await change("a", { name: "renamed", args: ["-u"] });
  await (await core.newThread()).say("hi");
  expect(box.sent("session/new")[0].mcpServers).toMatchObject([
    { name: "renamed", args: ["-u"], env: [{ name: "MY_KEY", value: "hunter-${1}" }] },
    { name: "b", type: "http", headers: [{ name: "Authorization", value: "hunter-2" }] },
  ]);
  expect((await core.call("mcp_form", { name: "b" })).headers[0].value).toEqual({ type: "inKeychain" });
  expect(() => execFileSync("grep", ["-r", "hunter", box.data])).toThrow();
  await core.call("mcp_remove", { name: "renamed" });
  expect(secrets()).toEqual(["hunter-2"]);
});

test("an edit keeps the file's comments, its layout and the keys that Tiller does not know", async () => {
  const entry = { type: "local", command: ["cat", "-u"], environment: { K: "1", MY_KEY: "hunter" }, timeout: 5 };
  const text = `// Mine\n${JSON.stringify({ mcp: { a: { ...entry, enabled: false } } }, null, 2)}`;
  const { core, add, change, file } = editing(new Sandbox(), text);
  const { env } = await core.call("mcp_form", { name: "a" });
  expect(env[1]).toEqual({ name: "MY_KEY", value: { type: "inFile" } });
  await change("a", {
    args: ["-n"],
    disabled: false,
    env: [{ name: "K", value: { type: "text", text: "2" } }, env[1]],
  });
  await add({ name: "b", transport: "http", url: "https://host.test/sse" });
  expect(JSON.parse(file().replace("// Mine", "")).mcp).toEqual({
    a: { ...entry, command: "cat", args: ["-n"], environment: { K: "2", MY_KEY: "hunter" } },
    b: { type: "http", url: "https://host.test/sse" },
  });
  expect(file()).toContain("// Mine");
});

test("a form that cannot work is refused, and the file stays as it was", async () => {
  const { add, change, file } = editing(new Sandbox(), { servers: { a: { command: "x" }, b: { command: "y" } } });
  const before = file();
  const headers = [{ name: "Authorization", value: { type: "text", text: "Bearer abc" } }];
  for (const [server, message] of [
    [{ name: "a", command: "x" }, "There already is a server"],
    [{ name: "c d", command: "x" }, "letters, digits"],
    [{ name: "c" }, "Give the command"],
    [{ name: "c", transport: "http", url: "host.test/mcp" }, "must start with https://"],
    [{ name: "c", transport: "http", url: "https://me:pw@host.test" }, "holds a password"],
    [{ name: "c", transport: "http", url: "https://host.test", headers }, "looks like a secret"],
  ]) {
    await expect(add(server)).rejects.toThrow(message);
  }
  await expect(change("a", { name: "b" })).rejects.toThrow("There already is a server");
  expect(file()).toBe(before);
});

test.each([
  ["with its fence", '```json\r\n{"mcpServers": {"a": {"command": "cat", "args": ["-u"]}}}\r\n```'],
  ["from the middle of a file", '  "a": {"command": "cat", "args": ["-u"]}, // mine'],
  ["without its braces", '"servers": {"a": {"type": "stdio", "command": "cat", "args": ["-u"],}}'],
  ["as OpenCode has it", '{"mcp": {"a": {"type": "local", "command": ["cat", "-u"]}}}'],
])("a server is pasted %s", async (_, text) => {
  const { core, paste } = editing(new Sandbox());
  expect(await paste(text)).toEqual(["Added a."]);
  expect(await core.call("mcp_form", { name: "a" })).toMatchObject({ command: "cat", args: ["-u"] });
});

test("a paste adds all of its servers or none, and says what is wrong", async () => {
  const { paste, file } = editing(new Sandbox(), { mcpServers: { a: { command: "x" } } });
  const before = file();
  for (const [text, message] of [
    ['{"b": {"command": "x"}, "a": {"command": "y"}}', 'already is a server called "a"'],
    ['{"command": "x"}', "has no name"],
    ["npx -y some-server", "not a server's settings"],
    ['{"mcpServers": {}}', "has no server"],
    ['{"mcpServers": {\n"b": {"command": "x", "args": "-v"}}}', 'line 2: "args" must be a list'],
    ['{"mcpServers": {\n"b": ', "line 2"],
  ]) {
    await expect(paste(text)).rejects.toThrow(message);
  }
  expect(file()).toBe(before);
});

test("a pasted secret goes to the keychain, or is left to a variable, and never into the file", async () => {
  const a = { command: "x", env: { MY_KEY: "hunter-1", OTHER_KEY: "${KEPT}", MODE: "fast" } };
  const text = JSON.stringify({
    mcpServers: { a, b: { url: "https://b.test", headers: { "X-Api-Key": "hunter-2" } } },
  });
  const box = new Sandbox();
  const secrets = await startKeychain(box);
  const kept = editing(box);
  await kept.paste(text);
  expect([secrets(), kept.file().includes("hunter")]).toEqual([["hunter-1", "hunter-2"], false]);

  const bare = editing(await withoutKeychain(new Sandbox()));
  expect((await bare.paste(text))[1]).toContain("put it in the variable B_X_API_KEY");
  expect(JSON.parse(bare.file()).mcpServers).toMatchObject({
    a: { env: { ...a.env, MY_KEY: "${env:MY_KEY}" } },
    b: { headers: { "X-Api-Key": "${env:B_X_API_KEY}" } },
  });
});

test("a test lists a server's tools and ends it, or says in plain words why it failed", async () => {
  const box = new Sandbox().write("../out/plain", "", { mode: 0o644 });
  const refusing = createServer((request, response) => response.writeHead(Number(request.url.slice(1))).end("<html>"));
  const address = `http://127.0.0.1:${await listen(refusing)}`;
  box.stops.push(() => refusing.close().closeAllConnections());
  const closed = createServer();
  const nobody = `http://127.0.0.1:${await listen(closed)}/?token=hunter22`;
  closed.close();
  const failing = [
    [{ command: "not-here" }, /^Its command was not found/],
    [{ command: join(box.out, "plain") }, /plain is not executable/],
    [
      { command: "sh", args: ["-c", 'echo "bad $A_KEY" >&2'], env: { A_KEY: "hunter22" } },
      /connection; it printed: bad \[/,
    ],
    [{ url: nobody }, /\(it could not be reached: Connection refused[^:]*$/],
    [{ url: `${address}/404` }, /\(it answered HTTP 404 Not Found\)/],
    [{ url: `${address}/503` }, /\(it answered HTTP 503\)/],
    [{ url: `${address}/sse` }, /cannot test an SSE server/],
  ];
  const { core } = editing(box, {
    mcpServers: { ...failing.map(([entry]) => entry), notes: { ...NOTES, disabled: true } },
  });
  expect(await core.call("mcp_test", { name: "notes" })).toEqual(["echo", "fill", "die"]);
  for (const [index, [, message]] of failing.entries()) {
    await expect(core.call("mcp_test", { name: `${index}` })).rejects.toThrow(message);
  }
  await expect.poll(() => box.children()).toEqual([]);
});

test("a test that hangs can be stopped, and a project's server is tested only once it is trusted", async () => {
  const box = new Sandbox().write(".mcp.json", JSON.stringify({ mcpServers: { a: NOTES } }));
  const { core } = editing(box, { mcpServers: { a: { command: "sleep", args: ["600"] } } });
  const stopped = expect(core.call("mcp_test", { name: "a" })).rejects.toThrow("Cancelled.");
  await expect.poll(() => box.children()).toHaveLength(1);
  await core.call("mcp_stop_test", { name: "a" });
  await stopped;
  await expect.poll(() => box.children()).toEqual([]);

  const ofProject = () => core.call("mcp_test", { name: "a", project: box.ws, ofProject: true });
  await expect(ofProject()).rejects.toThrow("trust this project's");
  await box.tiller(["mcp", "--trust"]);
  expect(await ofProject()).toHaveLength(3);
});

test("a server counts as forwarded only once a session got it as it is now", async () => {
  const { core, change, listed } = editing(new Sandbox().mock(), { mcpServers: { a: { command: "cat" } } });
  const deliveries = async () => (await listed())[0].deliveries;
  await core.call("agents_test", { id: "mock" });
  expect(await deliveries()).toEqual([]);
  await (await core.newThread()).say("hi");
  expect(await deliveries()).toEqual([{ server: "a", agent: "mock", skipped: null }]);
  await change("a", { args: ["-u"] });
  expect(await deliveries()).toEqual([]);
});

test("the user's servers are listed and tested while the project's folder is missing", async () => {
  const box = new Sandbox();
  const { core, listed } = editing(box, { mcpServers: { notes: NOTES } });
  await core.call("agents_list");
  rmSync(box.ws, { recursive: true });
  expect(await listed()).toMatchObject([{ name: "notes" }]);
  expect(await core.call("mcp_test", { name: "notes", project: box.ws })).toHaveLength(3);
});

test("every block of a file is read, and can be edited", async () => {
  const box = new Sandbox();
  const { change } = editing(box, { mcpServers: { a: { command: "ls" } }, mcp: { b: { command: ["ls"] } } });
  await change("a", { command: "cat" });
  const { stdout } = await box.tiller(["mcp"]);
  expect(stdout).toMatch(/^a\b.*cat/m);
  expect(stdout).toMatch(/^b\b.*ls/m);
});

test("a paste may have words around its fence, and keeps the defaults of its inputs", async () => {
  const box = new Sandbox();
  const pasted = {
    inputs: [{ id: "dir", default: "/tmp" }],
    servers: { v: { command: "ls", args: ["${input:dir}"] } },
  };
  await editing(box).paste(`Add this:\n\`\`\`json\n${JSON.stringify(pasted)}\n\`\`\`\nThen restart.`);
  expect(JSON.parse(box.read(join(box.data, "mcp.json")))).toEqual({
    inputs: pasted.inputs,
    mcpServers: pasted.servers,
  });
  expect(JSON.stringify(await box.tiller(["mcp"]))).not.toContain("has no value");
});
