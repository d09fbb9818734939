// An MCP server on stdio whose tool `grow` gives way to `grown`. It says so after the result, and on SIGUSR2 too.
// With the argument `stateless` it speaks the protocol that has no `initialize`, and tells only those who listen.

import { createInterface } from "node:readline";

const isStateless = process.argv.includes("stateless");
const capabilities = { tools: { listChanged: true } };
const serverInfo = { name: "growing", version: "1" };
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
let tool = "grow";
let subscription;

function grow() {
  tool = "grown";
  if (!isStateless || subscription) send({ method: "notifications/tools/list_changed", params: subscription });
}
process.on("SIGUSR2", grow);

const METHODS = {
  initialize: ({ protocolVersion }) => (isStateless ? undefined : { protocolVersion, capabilities, serverInfo }),
  "server/discover": () => ({
    supportedVersions: ["2026-07-28"],
    capabilities,
    _meta: { "io.modelcontextprotocol/serverInfo": serverInfo },
  }),
  "tools/list": () => ({ tools: [{ name: tool, inputSchema: { type: "object" } }] }),
  "tools/call": ({ name }) => ({ content: [{ type: "text", text: `Called ${name}.` }] }),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  if (method === "subscriptions/listen") {
    subscription = { _meta: { "io.modelcontextprotocol/subscriptionId": id } };
    send({ method: "notifications/subscriptions/acknowledged", params: { ...params, ...subscription } });
    continue;
  }
  const result = METHODS[method]?.(params);
  const envelope = isStateless && { resultType: "complete", ttlMs: 0, cacheScope: "private" };
  send(
    result ? { id, result: { ...envelope, ...result } } : { id, error: { code: -32601, message: "No such method" } },
  );
  if (params?.name === "grow") grow();
}
