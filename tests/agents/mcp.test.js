import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENTS_FOLDER } from "../../scripts/agents.mjs";
import { Sandbox } from "../support/sandbox.js";
import { install } from "./recipes.js";

const SERVER = join(AGENTS_FOLDER, "mcp", "node_modules", ".bin", "mcp-server-everything");

const SERVERS = {
  stdio: () => ({ command: SERVER }),
  async http(box) {
    const options = { env: { ...box.env, PORT: "3917" }, stdio: "ignore" };
    box.spawn(SERVER, ["streamableHttp"], options);
    const url = "http://127.0.0.1:3917/mcp";
    await expect.poll(() => fetch(url)).toBeTruthy();
    return { url };
  },
};

/** Vibe offers MCP tools only to code that the model writes. */
const throughCode = (input) =>
  `tool run_typescript ${JSON.stringify({ code: `async function main() { return tools.mcp_everything.get_sum(${input}); }` })}`;

// The built-in agent borrows the variables of Claude's recipe. Codex and Qwen hide MCP tools behind a search that the
// scripted model does not make.
test.each([
  ["acp:gemini", "stdio", "gemini"],
  ["acp:opencode", "stdio", "opencode"],
  ["acp:opencode", "stdio", "opencode2"],
  ["acp:vibe", "stdio", "vibe"],
  ["acp:fast-agent", "stdio", "fast-agent"],
  ["acp:fast-agent", "http", "fast-agent"],
  ["acp:claude", "stdio", "claude"],
  ["acp:copilot", "http", "copilot"],
  ["anthropic:scripted", "stdio", "claude"],
  ["anthropic:scripted", "http", "claude"],
])(
  "%s calls a tool of MCP's reference server over %s (as %s), also after a restart",
  async (model, transport, recipe) => {
    const box = await install(new Sandbox(), recipe);
    box.write(
      join(box.data, "mcp.json"),
      JSON.stringify({ mcpServers: { everything: await SERVERS[transport](box) } }),
    );
    const call = recipe === "vibe" ? throughCode : (input) => `tool get-sum ${input}`;
    const run = (args, a) => box.tiller(["run", "--approve", "all", ...args, call(`{"a":${a},"b":2}`)]);
    expect((await run(["--model", model], 40)).stdout).toContain("The sum of 40 and 2 is 42");
    const [{ id }] = await box.json(["threads"]);
    expect((await run(["--thread", id], 5)).stdout).toContain("The sum of 5 and 2 is 7");
  },
);
