// A stand-in for an OpenAB gateway, built from a description of its dialect. It was never compared with a real one.

import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { listen, TOKEN } from "./network.js";

export class Gateway {
  /** Every request and notification that it got. */
  received = [];
  /** By prompt text: a function that gives the reply, or throws `{code, message}`. */
  turns = {};
  /** By method: an error to answer with. */
  errors = {};
  /** By name: the connection id of each server that the last session declared. */
  tunnels = {};
  #waiting = new Map();
  lastId = 0;

  static async start(box, { announces = true } = {}) {
    const gateway = Object.assign(new Gateway(), { announces });
    const server = createServer();
    new WebSocketServer({
      server,
      path: "/acp",
      maxPayload: 8 << 20,
      verifyClient: ({ req }) => req.headers.authorization === `Bearer ${TOKEN}`,
      handleProtocols: (offered) => offered.has("acp.v1") && "acp.v1",
    }).on("connection", (socket) => {
      gateway.socket = socket.on("message", (text) => gateway.#take(JSON.parse(text)));
      socket.on("error", () => {});
    });
    gateway.url = `ws://127.0.0.1:${await listen(server)}`;
    box.stops.push(() => {
      gateway.socket?.terminate();
      server.close();
    });
    return gateway;
  }

  got(method) {
    return this.received.filter((message) => message.method === method).map(({ params }) => params);
  }

  send(message) {
    this.socket.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }

  /** Resolves with the whole response: `{result}` or `{error}`. */
  request(method, params) {
    this.send({ id: ++this.lastId, method, params });
    return new Promise((resolve) => this.#waiting.set(this.lastId, resolve));
  }

  mcp(server, method, params) {
    return this.request("mcp/message", { connectionId: this.tunnels[server], method, params });
  }

  /** The text of the tool's result, after "failed: " if it is an error. */
  async tool(server, name, args) {
    const { result, error } = await this.mcp(server, "tools/call", { name, arguments: args });
    return error ? `failed: ${error.message}` : `${result.isError ? "failed: " : ""}${result.content[0].text}`;
  }

  async #take({ id, method, params, ...response }) {
    if (!method) return this.#waiting.get(id)(response);
    this.received.push({ method, params });
    if (id === undefined) return;
    try {
      if (this.errors[method]) throw this.errors[method];
      this.send({ id, result: await this.#answer(method, params) });
    } catch ({ code = -32603, message }) {
      this.send({ id, error: { code, message } });
    }
  }

  async #answer(method, params) {
    switch (method) {
      case "initialize": {
        const mcpCapabilities = this.announces ? { _meta: { "dev.openab/acp": true } } : {};
        return { protocolVersion: 1, agentCapabilities: { sessionCapabilities: { resume: {} }, mcpCapabilities } };
      }
      case "session/new":
        await this.#openTunnels(params.mcpServers);
        return { sessionId: `sess_${randomUUID()}` };
      case "session/resume":
        await this.#openTunnels(params.mcpServers);
        return {};
      case "session/prompt": {
        const prompt = params.prompt.at(-1).text;
        const content = { type: "text", text: await (this.turns[prompt]?.() ?? `You said: ${prompt}`) };
        const update = { sessionUpdate: "agent_message_chunk", content };
        this.send({ method: "session/update", params: { sessionId: params.sessionId, update } });
        return { stopReason: "end_turn" };
      }
      default:
        throw { code: -32601, message: "Method not found" };
    }
  }

  async #openTunnels(servers) {
    if (servers.length > 8) throw { code: -32602, message: "Too many tool servers" };
    this.tunnels = {};
    for (const { id, name } of servers.filter(({ type }) => type === "acp")) {
      const { connectionId } = (await this.request("mcp/connect", { acpId: id })).result;
      this.tunnels[name] = connectionId;
      const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "gateway", version: "1" } };
      const { result } = await this.mcp(name, "initialize", hello);
      if (result.protocolVersion !== hello.protocolVersion) throw { message: "No common MCP version" };
      this.send({ method: "mcp/message", params: { connectionId, method: "notifications/initialized" } });
    }
  }
}
