// An MCP server changes its tools while a session runs.

import { join } from "node:path";
import { expect, test } from "vitest";
import { startScriptedModel } from "../agents/recipes.js";
import { Gateway } from "../remote/gateway.js";
import { addRemote } from "../remote/network.js";
import { Core } from "../support/core.js";
import { ROOT, Sandbox } from "../support/sandbox.js";

const PROTOCOLS = ["initialized", "stateless"];

function withServer(protocol) {
  const box = new Sandbox();
  const garden = { command: process.execPath, args: [join(ROOT, "tests/remote/growing-server.mjs"), protocol] };
  return box.write(join(box.data, "mcp.json"), JSON.stringify({ mcpServers: { garden } }));
}

const growUnasked = (box) =>
  process.kill(box.processes().find(({ command }) => /^\S*node .*growing-server/.test(command)).pid, "SIGUSR2");

async function withBuiltInAgent(protocol) {
  const box = withServer(protocol);
  Object.assign(box.env, { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: await startScriptedModel(box) });
  const offered = () => {
    const requests = box.read("../model.jsonl").trim().split("\n").map(JSON.parse);
    const tools = requests.map(({ body }) => body.tools).filter(Boolean);
    return tools.map((each) => each.map(({ name }) => name).filter((name) => name.startsWith("mcp__")));
  };
  return { box, offered };
}

test.each(PROTOCOLS)("the built-in agent's next request in the same turn has the new tools (%s)", async (protocol) => {
  const { box, offered } = await withBuiltInAgent(protocol);
  const run = await box.tiller(["run", "--model", "anthropic:scripted", "--approve", "all", "tool grow\ntool grown"]);
  expect(run.stdout).toContain("Called grown.");
  expect(offered()).toEqual([["mcp__garden__grow"], ["mcp__garden__grown"], ["mcp__garden__grown"]]);
});

test.each(PROTOCOLS)("the built-in agent follows a change that no call of its own made (%s)", async (protocol) => {
  const { box, offered } = await withBuiltInAgent(protocol);
  const thread = await new Core(box).newThread("anthropic:scripted");
  const next = () => thread.say("say hi").then(() => offered().at(-1));
  expect(await next()).toEqual(["mcp__garden__grow"]);
  growUnasked(box);
  await expect.poll(next).toEqual(["mcp__garden__grown"]);
  expect(await thread.texts("notice")).toEqual([]);
});

test.each(PROTOCOLS)("a remote agent is told when a published server's tools change (%s)", async (protocol) => {
  const box = withServer(protocol);
  const gateway = await Gateway.start(box);
  await (await new Core(addRemote(box, gateway.url, { publishServers: ["garden"] })).newThread("acp:far")).say("hi");
  const listed = async () => (await gateway.mcp("garden", "tools/list")).result.tools.map(({ name }) => name);
  expect([await listed(), gateway.got("mcp/message")]).toEqual([["grow"], []]);

  growUnasked(box);
  await expect
    .poll(() => gateway.got("mcp/message"))
    .toEqual([{ connectionId: gateway.tunnels.garden, method: "notifications/tools/list_changed" }]);
  expect(await listed()).toEqual(["grown"]);
});
