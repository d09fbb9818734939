// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the files under test have variables of this form

import { join } from "node:path";
import { expect, test } from "vitest";
import { Core, restart, start } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";

const URL = "http://127.0.0.1:9";
const save = (box, content) =>
  box.write(join(box.data, "mcp.json"), content.length ? content : JSON.stringify(content));
const forwarded = (box, method = "session/new") => box.sent(method).at(-1).mcpServers;

test.each([
  ["session/resume", { sessionCapabilities: { resume: {} } }],
  ["session/load", { loadSession: true }],
])("servers go out as lists on session/new and on %s, as far as the agent takes them", async (method, restoring) => {
  const { box, core, thread } = await start({ capabilities: { ...restoring, mcpCapabilities: { http: true } } });
  save(box, {
    mcpServers: {
      a: { command: "env", env: { K: "V" } },
      b: { command: "not-here" },
      web: { url: `${URL}/mcp`, headers: { Authorization: "Bearer hunter22" } },
      old: { type: "sse", url: URL },
      off: { command: "env", disabled: true },
    },
  });
  const expected = [
    { name: "a", command: "/usr/bin/env", args: [], env: [{ name: "K", value: "V" }] },
    { name: "b", command: "not-here", args: [], env: [] },
    { type: "http", name: "web", url: `${URL}/mcp`, headers: [{ name: "Authorization", value: "Bearer hunter22" }] },
  ];
  await thread.say("hi");
  expect(forwarded(box)).toEqual(expected);
  const overview = await core.call("mcp_list");
  expect(overview.user.servers).toMatchObject([
    { name: "a", skipped: null, deliveries: [{ agent: "mock", skipped: null }] },
    { name: "b", warning: expect.stringContaining("not found") },
    { name: "web", summary: URL },
    { name: "old", deliveries: [{ skipped: "The agent takes no SSE servers." }] },
    { name: "off", skipped: "It is disabled in the file." },
  ]);
  expect(JSON.stringify(overview)).not.toContain("hunter22");

  await (await restart(thread)).say("again");
  expect(forwarded(box, method)).toEqual(expected);
});

test("a file from another tool works as it is, and a bad entry costs only itself", async () => {
  const box = new Sandbox().mock({ capabilities: { mcpCapabilities: { http: true, sse: true } } });
  Object.assign(box.env, { V: "${OTHER}", API_KEY: "from-input" });
  box.write(".env", "\ufeffFROM_FILE=1\r\nK=loses\r\n");
  const lines = [
    '\ufeff{"inputs": [{"id": "api-key"}, {"id": "mode", "default": "fast"}, {"id": "asked"}],',
    '"servers": { // VS Code',
    '"vars": {"Type": "STDIO", "command": "/bin/true", "envFile": "${workspaceFolder}/.env", "env": {"K": 2},',
    '  "args": ["${V}", "${env:V}", "${NONE:-default}", "${input:api-key}", "${input:mode}", "${workspaceFolderBasename}"],},',
    `"named": {"type": "streamable-http", "url": "${URL}/sse"}, "guessed": {"url": "${URL}/sse"},`,
    '"unset": {"command": "x", "args": ["${NONE}"]},',
    '"input": {"command": "x", "args": ["${input:asked}"]},',
    '"empty": {},',
    "},}",
  ];
  save(box, lines.join("\r\n"));
  const thread = await new Core(box).newThread();
  expect(await thread.say("hi")).toBe("You said: hi");
  expect(forwarded(box)).toMatchObject([
    {
      args: ["${OTHER}", "${OTHER}", "default", "from-input", "fast", "project"],
      env: [
        { name: "FROM_FILE", value: "1" },
        { name: "K", value: "2" },
      ],
    },
    { name: "named", type: "http" },
    { name: "guessed", type: "sse" },
  ]);
  const notices = (await thread.texts("notice")).join("\n");
  expect(notices).toMatch(/"unset".*mcp\.json, line 6: the variable NONE is not set/);
  expect(notices).toMatch(/"input".*line 7: .*set the variable ASKED/);
  expect(notices).toMatch(/"empty".*line 8: this server needs a "command" or a "url"/);
});

test("no file is an empty list, and a broken one is reported while the chat goes on", async () => {
  const { box, core, thread } = await start();
  await thread.say("hi");
  expect([forwarded(box), await thread.texts("notice")]).toEqual([[], []]);
  save(box, '{"mcpServers": {\n"a": ');
  const second = await core.newThread();
  expect(await second.say("hi")).toBe("You said: hi");
  expect(await second.texts("notice")).toEqual([expect.stringContaining("mcp.json, line 2")]);
});

test("a project's servers are used only while its file is the one that the user trusted", async () => {
  const { box, core, thread } = await start();
  save(box, { mcpServers: { a: { command: "/bin/true" } } });
  const project = (arg) =>
    box.write(".mcp.json", JSON.stringify({ mcpServers: { a: { command: "/bin/echo", args: [arg] } } }));
  const next = async () => (await core.newThread()).say("hi").then(() => forwarded(box));
  project("one two");
  await thread.say("hi");
  expect(forwarded(box)).toMatchObject([{ command: "/bin/true" }]);
  expect(await thread.texts("notice")).toEqual([expect.stringContaining("have not trusted")]);

  const seen = (await core.call("mcp_list", { project: box.ws })).project;
  expect(seen).toMatchObject({ trusted: false, servers: [{ summary: '/bin/echo "one two"' }] });
  await core.call("mcp_trust", { project: box.ws, digest: seen.digest });
  await thread.say("again");
  expect(forwarded(box, "session/resume")).toMatchObject([{ command: "/bin/echo" }]);

  project("changed");
  expect(await next()).toMatchObject([{ command: "/bin/true" }]);
  await expect(core.call("mcp_trust", { project: box.ws, digest: seen.digest })).rejects.toThrow("has just changed");
  expect(await box.tiller(["mcp", "--trust"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/changed +ready/),
  });
  expect(await next()).toMatchObject([{ args: ["changed"] }]);
  await core.call("mcp_trust", { project: box.ws });
  expect(await next()).toMatchObject([{ command: "/bin/true" }]);
});

test("a project's server whose command cannot be shown for review is not used", async () => {
  const box = new Sandbox().write(".mcp.json", JSON.stringify({ mcpServers: { a: { command: "env", headers: [] } } }));
  expect((await box.json(["mcp", "--trust"])).project.servers[0].skipped).toContain('"headers" must be an object');
});

test("an agent on another machine gets stdio servers only with local access", async () => {
  const box = save(new Sandbox(), { mcpServers: { a: { command: "env" } } });
  const fate = async (settings) =>
    (await box.mock({ settings }).json(["agents", "test", "mock"])).mcpServers[0].skipped;
  expect(await fate({ cwd: "/srv/repo" })).toContain("on another machine");
  expect(await fate({ cwd: "/srv/repo", localAccess: true })).toBeNull();
});

test("Settings does not claim that a server reached an agent known to ignore it", async () => {
  const box = save(new Sandbox().mock({ id: "copilot" }), { mcpServers: { a: { command: "env" } } });
  expect((await box.json(["agents", "test", "copilot"])).mcpServers[0].skipped).toContain("known to ignore");
});
