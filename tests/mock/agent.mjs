// A scriptable ACP agent: `node agent.mjs SCRIPT.json`. It speaks raw JSON-RPC, so that it can also misbehave.
//
// The script holds functions as source text, each called with the toolkit below:
//   turns    by prompt text. The result, if any, is the stop reason. Other prompts are echoed.
//   methods  by method name, in place of the defaults. A thrown {code, message} is the error.
// Every frame, in both directions, is appended to the script's `log`.

import * as childProcess from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const script = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const revive = (sources = {}) =>
  new Map(Object.entries(sources).map(([name, source]) => [name, new Function(`return ${source}`)()]));
const turns = revive(script.turns);
const methods = revive(script.methods);
const waiting = new Map();
const cancels = new Map();
const memory = {};
let nextId = 0;

const record = (from, message) =>
  fs.appendFileSync(script.log, `${JSON.stringify({ pid: process.pid, from, message })}\n`);

function send(message) {
  if (message.method !== "session/update") record("agent", message);
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

const OPTIONS = [
  { optionId: "y", name: "Yes", kind: "allow_once" },
  { optionId: "a", name: "Always", kind: "allow_always" },
  { optionId: "n", name: "No", kind: "reject_once" },
];

function toolkit(params = {}) {
  const { sessionId } = params;
  const update = (update) => send({ method: "session/update", params: { sessionId, update } });
  /** Resolves with the whole response: `{result}` or `{error}`. */
  const request = (method, params) =>
    new Promise((resolve) => {
      waiting.set(nextId, resolve);
      send({ id: nextId++, method, params: { sessionId, ...params } });
    });
  return {
    ...script.values,
    params,
    memory,
    fs,
    childProcess,
    sleep,
    send,
    update,
    request,
    /** Announces a subagent, and returns the toolkit of its session. `end` reports how its work ended. */
    subagent: (id, title) => {
      const report = (more) => update({ sessionUpdate: "subagent_update", sessionId: id, ...more });
      report({ title, state: { state: "running" } });
      const end = (stopReason = "end_turn") => report({ state: { state: "idle", stopReason } });
      return { ...toolkit({ sessionId: id }), end };
    },
    say: (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }),
    tool: (call) => update({ sessionUpdate: "tool_call", toolCallId: "t", title: "Tool", ...call }),
    ask: async (call, options = OPTIONS) => {
      const toolCall = { toolCallId: "t", ...call };
      const { outcome } = (await request("session/request_permission", { toolCall, options })).result;
      return outcome.optionId ?? outcome.outcome;
    },
    read: (path, more) => request("fs/read_text_file", { path, ...more }),
    write: (path, content) => request("fs/write_text_file", { path, content }),
    /** Runs a command in the client's terminal to its end, and resolves with its output or the error. */
    run: async (command, more) => {
      const { result, error } = await request("terminal/create", { command, ...more });
      if (error) return { error };
      await request("terminal/wait_for_exit", result);
      const output = await request("terminal/output", result);
      await request("terminal/release", result);
      return output.result;
    },
    cancelled: () => new Promise((resolve) => cancels.set(sessionId, () => resolve("cancelled"))),
    /** Waits until the test has made a file of this name beside the project. */
    signal: async (name) => {
      while (!fs.existsSync(`${script.values.out}/${name}`)) await sleep(10);
    },
    never: () => new Promise(() => {}),
  };
}

const DEFAULTS = {
  initialize: () => ({
    protocolVersion: 1,
    agentInfo: { name: script.name ?? "mock", version: "1" },
    agentCapabilities: script.capabilities ?? { sessionCapabilities: { resume: {}, close: {} } },
    authMethods: script.authMethods ?? [],
    _meta: methods.has("_session/steering") ? { steering: { supported: true } } : undefined,
  }),
  "session/new": () => ({ sessionId: randomUUID(), ...script.session }),
  "session/resume": () => ({ ...script.session }),
  "session/load": () => ({ ...script.session }),
  "session/close": () => ({}),
  "session/set_mode": () => ({}),
  "session/set_model": () => ({}),
  "session/cancel": ({ params }) => cancels.get(params.sessionId)?.(),
  "session/prompt": async (kit) => {
    const { text } = kit.params.prompt.findLast((block) => block.type === "text") ?? {};
    const turn = turns.get(text) ?? (() => kit.say(`You said: ${text}`));
    const stopReason = await turn(kit);
    return { stopReason: typeof stopReason === "string" ? stopReason : "end_turn" };
  },
};

async function handle({ id, method, params }) {
  try {
    const handler = methods.get(method) ?? DEFAULTS[method];
    if (!handler) throw { code: -32601, message: "Method not found" };
    const kit = { ...toolkit(params), id, byDefault: () => DEFAULTS[method](kit) };
    const result = await handler(kit);
    if (id !== undefined) send({ id, result: result ?? {} });
  } catch ({ code = -32603, message, data }) {
    if (id !== undefined) send({ id, error: { code, message, data } });
  }
}

if (process.argv[3] === "--login") {
  process.stdout.write("Code:");
  const [code] = await once(process.stdin, "data");
  fs.writeFileSync(`${script.values.out}/token`, code);
  process.exit(0);
}

for await (const line of createInterface(process.stdin)) {
  const message = JSON.parse(line);
  record("client", message);
  if (message.method) void handle(message);
  else waiting.get(message.id)?.(message);
}
if (!script.ignoresEnd) process.exit(0);
