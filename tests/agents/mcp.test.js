import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENTS_FOLDER } from "../../scripts/agents.mjs";
import { Core, restart } from "../support/core.js";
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

/** These offer MCP tools only to code that the model writes. */
const THROUGH_CODE = {
  vibe: (input) => ["run_typescript", `async function main() { return tools.mcp_everything.get_sum(${input}); }`],
  opencode2: (input) => ["execute", `return await tools.everything["get-sum"](${input});`],
};

function callOf(recipe, input) {
  const [tool, code] = THROUGH_CODE[recipe]?.(input) ?? [];
  return tool ? `tool ${tool} ${JSON.stringify({ code })}` : `tool get-sum ${input}`;
}

// The built-in agent borrows the variables of Claude's recipe. Codex and Qwen hide MCP tools behind a search that the
// scripted model does not make.
test.each([
  ["acp:gemini", "stdio", "gemini"],
  ["acp:opencode", "stdio", "opencode"],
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
    const run = (args, a) => box.tiller(["run", "--approve", "all", ...args, callOf(recipe, `{"a":${a},"b":2}`)]);
    expect((await run(["--model", model], 40)).stdout).toContain("The sum of 40 and 2 is 42");
    const [{ id }] = await box.json(["threads"]);
    expect((await run(["--thread", id], 5)).stdout).toContain("The sum of 5 and 2 is 7");
  },
);

test("opencode2 calls a tool of that server once it has connected, which it does not wait for", async () => {
  const box = await install(new Sandbox(), "opencode2");
  box.write(join(box.data, "mcp.json"), JSON.stringify({ mcpServers: { everything: SERVERS.stdio() } }));
  let thread = await new Core(box).newThread("acp:opencode");
  const sum = (a) => expect.poll(() => thread.say(callOf("opencode2", `{"a":${a},"b":2}`)), { interval: 500 });
  await sum(40).toContain("The sum of 40 and 2 is 42");
  thread = await restart(thread);
  await sum(5).toContain("The sum of 5 and 2 is 7");
});
