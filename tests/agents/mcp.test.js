import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENTS_FOLDER } from "../../scripts/agents.mjs";
import { Sandbox } from "../support/sandbox.js";
import { install } from "./recipes.js";

const SERVER = join(AGENTS_FOLDER, "mcp", "node_modules", ".bin", "mcp-server-everything");

// The built-in agent borrows the variables of Claude's recipe.
test.each([
  ["acp:gemini", "gemini"],
  ["acp:opencode", "opencode"],
  ["acp:claude", "claude"],
  ["acp:qwen", "qwen"],
  ["acp:codex", "codex"],
  ["acp:copilot", "copilot"],
  ["anthropic:scripted", "claude"],
])("%s calls a tool of MCP's reference server, also after a restart", async (model, recipe) => {
  const box = await install(new Sandbox(), recipe);
  box.write(join(box.data, "mcp.json"), JSON.stringify({ mcpServers: { everything: { command: SERVER } } }));
  const run = (args, a) => box.tiller(["run", "--approve", "all", ...args, `tool get-sum {"a":${a},"b":2}`]);
  expect((await run(["--model", model], 40)).stdout).toContain("The sum of 40 and 2 is 42");
  const [{ id }] = await box.json(["threads"]);
  expect((await run(["--thread", id], 5)).stdout).toContain("The sum of 5 and 2 is 7");
});
