// An MCP server on stdio. `echo` repeats its text after $GREETING, `fill` returns that many bytes, `die` exits.

import { createInterface } from "node:readline";

const TOOLS = {
  echo: ({ text }) => `${process.env.GREETING} ${text}`,
  fill: ({ bytes }) => "x".repeat(bytes),
  die: () => process.exit(1),
};

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } },
  }),
  "tools/list": () => ({
    result: { tools: Object.keys(TOOLS).map((name) => ({ name, inputSchema: { type: "object" } })) },
  }),
  "tools/call": ({ name, arguments: args }) =>
    TOOLS[name]
      ? { result: { content: [{ type: "text", text: TOOLS[name](args) }] } }
      : { error: { code: -32602, message: `Unknown tool ${name}` } },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const answer = METHODS[method]?.(params) ?? { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
