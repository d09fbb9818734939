import { join } from "node:path";
import { expect, test } from "vitest";
import { startScriptedModel } from "../agents/recipes.js";
import { startKeychain, withoutKeychain } from "../support/keychain.js";
import { Registry, sha256 } from "../support/registry.js";
import { Sandbox } from "../support/sandbox.js";
import { id, Key, Window } from "../support/window.js";

const row = (agent, more = "") => id("agent-row", `[data-agent=${agent}] ${more}`);
const stored = (box) => JSON.parse(box.read(join(box.data, "settings.json")).replace(/\/\/ Mine\n/, ""));

/** On the sandbox's own bus, so that the keychain is the test's. */
async function open(box) {
  const spawn = (program, args, options) =>
    box.spawn(program, args, { ...options, env: { ...options.env, ...box.env } });
  const window = await Window.open(Object.assign(Object.create(box), { spawn }));
  await window.appears(id("composer"));
  return window;
}

async function openSettings(window, page) {
  await window.keys([Key.Ctrl, ","]);
  await window.click(id("settings-tab", `[data-page=${page}]`));
}

test("an agent is added with a secret, tested, disabled and removed, and edits to the file show at once", async () => {
  const capabilities = { loadSession: true, promptCapabilities: { image: true }, mcpCapabilities: { http: true } };
  const box = new Sandbox().mock({ capabilities, authMethods: [{ id: "web", name: "Browser" }] });
  const [{ command, args }] = box.agents;
  const path = join(box.data, "settings.json");
  box.write(path, '// Mine\n{"agents": [{"id": "old", "command": "gone", "writePolicy": "direct"}]}');
  const secrets = await startKeychain(box);
  const window = await open(box);
  await openSettings(window, "agents");
  await window.shows(row("old"), "Its command was not found");

  await window.click(id("add-agent"));
  await window.type("[name=title]", "My Agent");
  await window.type("[name=command]", command);
  await window.type("[name=args]", `"${args.join('" "')}"`);
  await window.click("button*=Add a variable");
  await window.type("[aria-label='Variable name']", "MY_KEY");
  await window.type(id("value"), "hunter22");
  await window.keys(Key.Escape);
  await window.shows("[role=dialog]", "Discard your changes?");
  await window.click("button=Cancel");
  await window.click("[data-action=test]");
  await window.shows(id("test-outcome"), /promptCapabilities\.image.*Browser/s);
  await window.shows(id("stored-secret"), "Stored in the keychain");
  await window.screenshot("settings-agent-form");
  expect(secrets()).toEqual(["hunter22"]);
  expect(stored(box).agents[1]).toMatchObject({ id: "my-agent", title: "My Agent", command, args });
  await window.click("button=Done");

  box.write(path, box.read(path).replace('"gone"', '"sh", "args": ["-c", "echo No licence found >&2; exit 3"]'));
  await window.shows(row("old"), "bin/sh");
  await window.click(row("old", id("test-agent")));
  await window.shows(row("old"), /status 3.*No licence found/s);
  await window.click(row("my-agent", "[role=switch]"));
  await window.appears(row("my-agent", "[aria-checked=false]"));
  await window.screenshot("settings-agents");
  expect(stored(box).agents[1].enabled).toBe(false);

  await window.click("[aria-label='More for old']");
  await window.click(id("show-log"));
  await window.shows(id("settings-page"), "No licence found");
  await window.screenshot("settings-log");
  await window.click("[aria-label=Back]");

  await window.click("[aria-label='More for My Agent']");
  await window.click("[role=menuitem].danger");
  await window.click("button=Remove");
  await window.lacks(row("my-agent"));
  await expect.poll(secrets).toEqual([]);
  expect(box.read(path)).toContain("// Mine");
});

test("a remote agent's form warns before a token goes unencrypted, and a project's MCP servers need trust", async () => {
  const box = await withoutKeychain(new Sandbox().mock());
  const mcpServers = { files: { command: "env" }, docs: { url: "http://127.0.0.1:9/mcp" }, broken: { args: [] } };
  box.write(join(box.data, "mcp.json"), JSON.stringify({ mcpServers }, null, 2));
  box.write(".mcp.json", JSON.stringify({ mcpServers: { lint: { command: "sh", args: ["scripts/lint server.sh"] } } }));
  const window = await open(box);
  await openSettings(window, "agents");
  await window.click(id("add-agent"));
  await window.type("[name=title]", "Team");
  await window.browser.$("[name=reach]").selectByAttribute("value", "url");
  await window.type("[name=url]", "ws://gateway.test/acp");
  await window.shows(id("agent-form"), "No keychain is running");
  await window.type(id("value"), "TEAM_TOKEN");
  await window.shows(id("banner"), "unencrypted to gateway.test");
  await window.type("[name=cwd]", "/srv/repo");
  await window.click("label=files");
  await window.screenshot("settings-remote");
  await window.click("button=Save");
  await window.shows(row("team"), "Remote");
  expect(stored(box).agents[1]).toEqual({
    ...{ id: "team", title: "Team", url: "ws://gateway.test/acp", cwd: "/srv/repo" },
    ...{ tokenEnv: "TEAM_TOKEN", publishServers: ["files"] },
  });

  await window.click(row("mock", id("test-agent")));
  await window.shows(row("mock"), /answered.*files would be forwarded.*docs would be skipped/s);
  await window.click(id("settings-tab", "[data-page=mcp]"));
  await window.shows("[data-server=lint]", /sh "scripts\/lint server.sh".*not trusted/s);
  await window.screenshot("settings-mcp-trust");
  await window.click("button=Trust this file");
  await window.appears(`[data-server=lint] ${id("test-server")}`);
  box.write(".mcp.json", box.read(".mcp.json").replace("lint server", "other"));
  await window.shows("[data-server=lint]", "not trusted");
});

test("an agent from the registry and a native model are set up in Settings, and then picked", async () => {
  const box = new Sandbox();
  const registry = await Registry.start(box);
  const file = registry.pack("zip", { "bin/agent": registry.program });
  const about = { name: "Helper", description: "Edits code from the terminal.", authors: ["Example"], license: "MIT" };
  registry.offerBinary("helper", file, { sha256: sha256(file) }, about);
  registry.offerBinary("large", (response) =>
    response.writeHead(200, { "content-length": 9e6 }).write("x".repeat(3e6)),
  );
  registry.offerBinary("missing", undefined);
  registry.offer("elsewhere", { binary: {} });
  const address = await startScriptedModel(box);
  await startKeychain(box);
  const window = await open(box);
  await openSettings(window, "registry");
  const offer = (agent, more = "") => id("registry-agent", `[data-agent=${agent}] ${more}`);
  for (const agent of ["helper", "large", "missing"]) await window.click(offer(agent, id("install")));
  await window.shows(offer("helper"), "Installed");
  await window.shows(offer("large"), "3.0 of 9.0 MB");
  await window.shows(offer("missing"), "404");
  await window.screenshot("settings-registry");
  await window.click("[aria-label='Cancel installing Agent large']");
  await window.appears(offer("large", id("install")));
  await window.type("[type=search]", "TERMINAL");
  await expect.poll(() => window.texts(id("registry-agent"))).toHaveLength(1);

  await window.click(id("settings-tab", "[data-page=models]"));
  const openai = (more = "") => id("provider", `[data-provider=openai] ${more}`);
  await window.type(openai("[name=baseUrl]"), address);
  await window.type(openai(id("value")), "hunter22");
  await window.keys(Key.Enter);
  await window.shows(openai(), "1 model found");
  await window.screenshot("settings-models");
  await window.keys(Key.Escape);
  await window.lacks("[role=dialog]");

  await window.pick("acp:helper");
  await window.turn("hello");
  await window.shows("[data-kind=agent]", "You said: hello");
  const renamed = { ...stored(box), agents: [{ id: "helper", title: "Renamed" }] };
  box.write(join(box.data, "settings.json"), JSON.stringify(renamed));
  await window.shows(id("model-picker"), "Renamed");
  await window.click(id("model-picker"));
  await window.appears(id("model-option", '[data-model="openai:scripted"]'));
  await window.screenshot("model-picker");
  await window.click(id("other-model", "[data-provider=openai]"));
  await window.type("[aria-label='Model name']", "script");
  await window.screenshot("model-search");
  await window.keys([Key.ArrowDown]);
  await window.keys(Key.Enter);
  await window.lacks("[role=dialog]");
  await window.shows(id("model-picker"), /^script\b/);
  await window.turn("say Native");
  await window.shows("[data-kind=agent]", "Native");
});
