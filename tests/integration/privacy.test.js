import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startScriptedModel } from "../agents/recipes.js";
import { serve } from "../remote/network.js";
import { Core } from "../support/core.js";
import { startKeychain } from "../support/keychain.js";
import { Registry } from "../support/registry.js";
import { Sandbox } from "../support/sandbox.js";

const secret = (name) => ({ type: "secret", text: `hush-${name}-0123456789` });

/** A provider that refuses every key, and quotes it. */
async function startRefusingProvider(box) {
  const server = createServer(({ headers }, response) => {
    const error = { type: "authentication_error", message: `Incorrect API key: ${headers["x-api-key"]}` };
    response.writeHead(401, { "content-type": "application/json" }).end(JSON.stringify({ error }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  box.stops.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("no secret that Tiller holds reaches its files, its logs, an export or the window", async () => {
  const turns = {
    die: () => console.error(`bad key ${process.env.MY_KEY} ${process.env.PLAIN_NAME}`) ?? process.exit(1),
    fail: () => Promise.reject({ message: `bad key ${process.env.MY_KEY}`, data: { key: process.env.MY_KEY } }),
  };
  const box = new Sandbox().mock({ turns, capabilities: { mcpCapabilities: { http: true } } });
  const { port } = await serve(new Sandbox().mock(), { env: { TILLER_SERVE_TOKEN: secret("token").text } });
  await startKeychain(box);
  box.env.DOCS = secret("mcp").text;
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the file's own form of variable
  const docs = { url: "http://127.0.0.1:9/mcp", headers: { Authorization: "Bearer ${DOCS}" } };
  box.write(join(box.data, "mcp.json"), JSON.stringify({ mcpServers: { docs } }));

  const core = new Core(box);
  const was = (await core.call("settings_read")).agents[0].form;
  const env = [
    { name: "MY_KEY", value: secret("env") },
    { name: "PLAIN_NAME", value: secret("plain") },
  ];
  await core.call("settings_save_agent", { agent: { ...was, env }, was });
  await core.call("settings_save_agent", {
    agent: { id: "far", url: `ws://127.0.0.1:${port}`, token: secret("token"), cwd: box.out },
  });
  for (const [provider, baseUrl] of [
    ["openai", await startScriptedModel(box)],
    ["anthropic", await startRefusingProvider(box)],
  ]) {
    await core.call("settings_save_provider", { provider, baseUrl, apiKey: secret(provider) });
  }

  const seen = {};
  for (const [model, prompt, outcome] of [
    ["acp:mock", "die", "failed"],
    ["acp:mock", "fail", "failed"],
    ["acp:far", "hi", "ended"],
    ["openai:scripted", "say hi", "ended"],
    ["anthropic:scripted", "hi", "failed"],
  ]) {
    const thread = await core.newThread(model);
    expect((await thread.turn(prompt)).type).toBe(outcome);
    seen[`${model} ${prompt}: export`] = [await box.tiller(["show", thread.id]), await box.json(["show", thread.id])];
    seen[`${model} ${prompt}: log`] = await core.call("agent_log", { model });
  }
  seen.settings = [
    await core.call("settings_read"),
    await core.call("mcp_list"),
    await core.call("agents_test", { id: "mock" }),
  ];
  seen.modelList = await core.call("models_refresh", { provider: "anthropic" }).catch((error) => error.message);
  seen.events = core.events;
  // A kill leaves the database's journal to be searched too.
  await core.kill();
  for (const name of readdirSync(box.data, { recursive: true })) {
    if (statSync(join(box.data, name)).isFile()) seen[name] = readFileSync(join(box.data, name), "latin1");
  }
  expect(JSON.stringify(box.sent("session/new"))).toContain("hush-mcp");
  expect(Object.keys(seen)).toContain("tiller.db");
  expect(
    Object.entries(seen).flatMap(([place, content]) =>
      (JSON.stringify(content).match(/hush-\w+/g) ?? []).map((leak) => `${leak} in ${place}`),
    ),
  ).toEqual([]);
});

test("all that Tiller stores is closed to other users, even in an open folder and with no umask", async () => {
  const box = new Sandbox().write("a", "one\n");
  mkdirSync(box.data, { mode: 0o755 });
  const registry = await Registry.start(box);
  registry.offerBinary("a", Buffer.from(registry.program));
  box.env.LMSTUDIO_BASE_URL = await startScriptedModel(box);
  const given = readdirSync(box.data);
  const core = new Core({
    ws: box.ws,
    spawn: (program, args, options) => box.spawn("sh", ["-c", 'umask 0; exec "$@"', "sh", program, ...args], options),
  });
  await core.call("registry_list", { refresh: true });
  await core.call("registry_install", { id: "a" });
  await core.call("mcp_trust", { project: box.ws });
  await (await core.newThread("lmstudio:scripted")).turn("say hi");
  await (await core.newThread("acp:demo", (await core.call("project_sample")).path)).turn("hello");

  const made = readdirSync(box.data).filter((name) => !given.includes(name));
  expect(made).toEqual(expect.arrayContaining(["tiller.db", "agents", "checkpoints", "histories", "logs"]));
  expect(made.filter((name) => statSync(join(box.data, name)).mode & 0o077)).toEqual([]);
});
