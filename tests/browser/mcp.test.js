// Answering an MCP server's inputs, and being asked about a published tool.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the files under test have variables of this form

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Gateway } from "../remote/gateway.js";
import { addRemote } from "../remote/network.js";
import { id, Tab } from "../support/browser.js";
import { Core } from "../support/core.js";
import { startKeychain, withoutKeychain } from "../support/keychain.js";
import { ROOT, Sandbox } from "../support/sandbox.js";

const NOTES = { command: process.execPath, args: [join(ROOT, "tests/remote/notes-server.mjs")] };
const FILE = JSON.stringify({
  inputs: [
    { id: "api-key", type: "promptString", description: "Notes API key", password: true },
    { id: "region", type: "pickString", description: "Region", options: ["us", { label: "Europe", value: "eu" }] },
  ],
  servers: { notes: { ...NOTES, env: { KEY: "${input:api-key}", REGION: "${input:region}" } } },
});
const button = (name) => `role=button[name="${name}"]`;

async function open(box, model) {
  const core = new Core(box);
  await (await core.newThread(model)).open();
  return Tab.open(core);
}

async function openSettings(tab, page) {
  await tab.press("Control+,");
  await tab.click(id("settings-tab", `[data-page=${page}]`));
}

test("a thread asks for its servers' inputs, and what is typed is stored nowhere but the keychain", async () => {
  const box = new Sandbox().mock();
  const secrets = await startKeychain(box);
  const tab = await open(box.write(join(box.data, "mcp.json"), FILE));
  await tab.shows(id("mcp-question"), /“notes” needs an answer.*Notes API key/s);
  await tab.type(id("mcp-question", " input[type=password]"), "marmalade");
  await tab.screenshot("mcp-question");
  await tab.press("Enter");
  await tab.page.selectOption(id("mcp-question", " select"), { label: "Europe (eu)" });
  await tab.click(button("Save"));
  await tab.lacks(id("mcp-question"));
  await tab.hasFocus(id("composer"));
  await tab.turn("hi");

  expect(secrets()).toEqual(["eu", "marmalade"]);
  expect(
    box
      .sent("session/new")
      .at(-1)
      .mcpServers[0].env.map(({ value }) => value),
  ).toEqual(["marmalade", "eu"]);
  const files = readdirSync(box.data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.filter((it) => readFileSync(join(it.parentPath, it.name)).includes("marmalade"))).toEqual([]);
  expect(await tab.run(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain("marmalade");
});

test("Settings asks after a paste, and changes and forgets an answer", async () => {
  const box = new Sandbox().mock();
  const secrets = await startKeychain(box);
  const tab = await open(box);
  const field = id("mcp-server", " input[type=password]");
  await openSettings(tab, "mcp");
  await tab.click(id("paste-servers"));
  await tab.page.keyboard.insertText(FILE);
  await tab.press("Control+Enter");
  await tab.shows(id("mcp-server"), "Needs an answer");
  await tab.type(field, "first");
  await tab.press("Enter");
  await tab.shows(id("mcp-input"), "In the keychain");
  await tab.screenshot("settings-mcp-inputs");

  await tab.click(button("Change Notes API key"));
  await tab.hasFocus(field);
  expect(await tab.value(field)).toBe("");
  await tab.type(field, "second");
  await tab.press("Enter");
  await expect.poll(secrets).toEqual(["second"]);
  await tab.click(button("Forget Notes API key"));
  await tab.appears(field);
  expect(secrets()).toEqual([]);
});

test("with no keychain the thread names the variable, and the question can be put off", async () => {
  const box = await withoutKeychain(new Sandbox().mock());
  const tab = await open(box.write(join(box.data, "mcp.json"), FILE));
  await tab.shows(id("mcp-question"), /No keychain.*API_KEY/s);
  await tab.screenshot("mcp-question-no-keychain");
  await tab.click(button("Not now"));
  await tab.shows(id("mcp-question"), "REGION");
  await tab.click(button("Not now"));
  await tab.lacks(id("mcp-question"));
});

test("a tick in Settings makes a published tool ask, with its arguments", async () => {
  const box = new Sandbox();
  const gateway = await Gateway.start(box);
  gateway.turns.echo = () => gateway.tool("notes", "echo", { text: "to everyone" });
  box.write(
    join(box.data, "mcp.json"),
    JSON.stringify({ mcpServers: { notes: { ...NOTES, env: { GREETING: "Hi" } } } }),
  );
  const tab = await open(addRemote(box, gateway.url, { publishServers: ["notes"] }), "acp:far");
  await openSettings(tab, "agents");
  await tab.click(".settings-item:has-text('far')");
  await tab.click("text=Ask before each call");
  await tab.screenshot("settings-publish-asks");
  await tab.click(button("Save"));
  await expect.poll(() => JSON.parse(box.read(join(box.data, "settings.json"))).agents[0].publishAsks).toBe(true);
  await tab.click(button("Close"));

  await tab.send("echo");
  await tab.shows(id("decision"), /notes · echo.*text.*to everyone/s);
  await tab.screenshot("published-question");
  await tab.decide("allow_once");
  await tab.shows("[data-kind=agent]", "Hi to everyone");
});
