// A stand-in for Cursor's Cloud Agents on loopback. tests/agents/cursor.test.js holds it against Cursor's own SDK.
//
// By hand: `node tests/remote/cursor.js BARE_REPOSITORY [PORT]`. It prints the variables that point Tiller at it.
//
// The prompt is the script, a command to a line or between semicolons. Other words are echoed.
//   say TEXT, think TEXT    stream it in pieces
//   count N                 say 1 to N, five a second
//   run COMMAND             a shell call that only pretends; `run COMMAND until NAME` stays open until `release(NAME)`
//   write PATH TEXT         a write, which is pushed to the agent's branch when the run ends
//   plan A, B               a list of things to do
//   wait NAME, sleep S      until `release(NAME)` or POST /release/NAME; for S seconds
//   drop                    cut the stream once it is read, and go on once it is read again
//   fail TEXT               end the run with this error

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const KEY = "key_of_the_stand_in";
const MODELS = [
  { id: "composer-2", displayName: "Composer 2" },
  { id: "claude-sonnet", displayName: "Claude Sonnet" },
];

class Refusal extends Error {
  constructor(status, code, message = code) {
    super(message);
    Object.assign(this, { status, code });
  }
}

class Run extends EventEmitter {
  id = `run-${randomUUID()}`;
  status = "CREATING";
  createdAt = new Date().toISOString();
  /** The stream so far: for each id, its frames. */
  events = [];
  files = {};
  steers = [];
  stopped = new AbortController();
  #words = "";
  #isInMessage = false;

  constructor(agent, prompt) {
    super();
    Object.assign(this, { agent, prompt });
  }

  get isActive() {
    return this.status === "CREATING" || this.status === "RUNNING";
  }

  toJSON() {
    const { id, status, createdAt, result, error, git } = this;
    return { id, agentId: this.agent.id, status, createdAt, updatedAt: createdAt, result, error, git };
  }

  #add(...frames) {
    const id = `1700000000000-${this.events.length}`;
    const spell = ([event, data]) => `id: ${id}\nevent: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
    this.events.push({ id, text: frames.map(spell).join("") });
    this.emit("event");
  }

  speak(words, isThought) {
    if (!isThought) this.#words = (this.#isInMessage ? this.#words : "") + words;
    this.#isInMessage = !isThought;
    for (const text of words.match(/\S+\s*|\s+/g) ?? []) {
      const update = { type: isThought ? "thinking-delta" : "text-delta", text };
      this.#add([isThought ? "thinking" : "assistant", { text }], ["interaction_update", update]);
    }
  }

  async call(type, args, work) {
    const callId = `call-${this.events.length}`;
    const tell = (status, update, result) =>
      this.#add(
        ["tool_call", { callId, name: type, status, args, result }],
        ["interaction_update", { type: update, callId, modelCallId: callId, toolCall: { type, args, result } }],
      );
    this.#isInMessage = false;
    tell("running", "tool-call-started");
    tell("completed", "tool-call-completed", { status: "success", value: await work() });
  }

  end(status, git, error) {
    Object.assign(this, { status, git, error, result: status === "FINISHED" ? this.#words.trim() : undefined });
    this.#add(["interaction_update", { type: "turn-ended" }]);
    this.#add(["result", { runId: this.id, status, text: this.result, git }], ["done", {}]);
  }
}

export class Cursor {
  agents = new Map();
  runs = [];
  /** Each as `{ method, path, headers, body }`. */
  requests = [];
  key = KEY;
  /** Called with each request. It may wait, `refuse`, or return "mute" for an answer that is never sent or "cut" for a reset. */
  before = () => {};
  /** Streams answer 410. */
  hasExpired = false;
  /** "steered", "queued", or "unnamed" for a queued run whose id is not told. */
  delivery = "steered";
  /** The answers, by idempotency key. */
  answered = new Map();
  /** The name that results give for an agent's branch. */
  branchOf = (agent) => agent.branch;
  #released = new Set();
  #signals = new EventEmitter();
  #streams = new Set();
  #server = createServer((request, response) => this.#serve(request, response));

  /** `repository` is the bare one that stands for any address. */
  constructor(repository) {
    this.repository = repository;
  }

  async listen(port = 0) {
    await once(this.#server.listen(port, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  close() {
    for (const run of this.runs) run.stopped.abort();
    this.#server.close().closeAllConnections();
  }

  refuse(status, code, message) {
    throw new Refusal(status, code, message);
  }

  release(name) {
    this.#released.add(name);
    this.#signals.emit(name);
  }

  dropStreams() {
    for (const response of this.#streams) setImmediate(() => response.socket?.end());
  }

  posts(pathEnd) {
    return this.requests.filter(({ method, path }) => method === "POST" && path.endsWith(pathEnd));
  }

  /** As a follow-up on Cursor's own site would. */
  addRun(agent, prompt) {
    const earlier = agent.runs.findLast((run) => run.isActive);
    const run = new Run(agent, prompt);
    agent.runs.push(run);
    this.runs.push(run);
    run.ended = Promise.resolve(earlier?.ended).then(() => this.#play(run));
    return run;
  }

  async #serve(request, response) {
    const { method, headers } = request;
    const path = request.url.split("?")[0];
    let status = 200;
    let answer;
    let fate;
    try {
      const sent = await text(request);
      if (path.startsWith("/release/")) return response.end(this.release(path.slice(9)));
      // The SDK also reports on its use.
      if (!path.startsWith("/v1/")) this.refuse(404, "not_found");
      const call = { method, path, headers, body: sent ? JSON.parse(sent) : undefined };
      this.requests.push(call);
      fate = await this.before(call);
      if (headers.authorization !== `Bearer ${this.key}`) this.refuse(401, "unauthorized", "Invalid API key");
      const key = headers["idempotency-key"];
      answer = this.answered.get(key) ?? this.#route(call, response);
      if (key) this.answered.set(key, answer);
      if (!answer) return;
    } catch (error) {
      status = error.status ?? 500;
      answer = { error: { code: error.code ?? "internal_error", message: error.message } };
    }
    if (fate === "cut") response.destroy();
    else if (fate !== "mute")
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(answer));
  }

  #route({ method, path, headers, body }, response) {
    const [kind, agentId, runs, runId, action] = path.split("/").slice(2);
    if (kind === "me") return { apiKeyName: "Stand-in", createdAt: new Date(0).toISOString() };
    if (kind === "models") return { items: MODELS };
    if (kind !== "agents") this.refuse(404, "not_found");
    if (!agentId) return method === "POST" ? this.#create(body) : this.refuse(404, "not_found");
    const agent = this.agents.get(agentId) ?? this.refuse(404, "agent_not_found", "Agent not found");
    if (!runs) return this.#describe(agent);
    if (!runId) return method === "POST" ? this.#followUp(agent, body) : { items: agent.runs.toReversed() };
    const run = agent.runs.find(({ id }) => id === runId) ?? this.refuse(404, "run_not_found", "Run not found");
    if (action === "stream") return this.#stream(run, headers["last-event-id"], response);
    if (action !== "cancel") return run;
    if (!run.isActive) this.refuse(409, "run_not_cancellable");
    run.stopped.abort();
    return { id: run.id };
  }

  #describe({ id, repos, runs }) {
    const { createdAt } = runs[0];
    const status = runs.some((run) => run.isActive) ? "ACTIVE" : "IDLE";
    return {
      id,
      repos,
      status,
      url: `${this.url}/${id}`,
      createdAt,
      updatedAt: createdAt,
      latestRunId: runs.at(-1).id,
    };
  }

  #create({ agentId = `bc-${randomUUID()}`, prompt, model, repos }) {
    const invalid = (message) => this.refuse(400, "validation_error", message);
    if (!/^bc-[0-9a-f-]{36}$/.test(agentId)) invalid("Agent ID must be in the format 'bc-<uuid>'");
    if (!prompt?.text) invalid("A prompt needs text");
    if (!repos?.[0]?.url.startsWith("https://")) invalid("A repository needs an https address");
    if (model && !MODELS.some(({ id }) => id === model.id)) {
      this.refuse(400, "invalid_model", `Model '${model.id}' is not available`);
    }
    if (this.agents.has(agentId)) this.refuse(409, "agent_id_conflict");
    const start = repos[0].startingRef ?? "HEAD";
    const agent = { id: agentId, repos, runs: [] };
    try {
      agent.commit = this.#git(["rev-parse", "--verify", "--end-of-options", `${start}^{commit}`]);
    } catch {
      invalid(`The repository has no branch '${start}'`);
    }
    this.agents.set(agentId, agent);
    const run = this.addRun(agent, prompt);
    return { agent: this.#describe(agent), run };
  }

  #followUp(agent, { prompt, delivery }) {
    const active = agent.runs.find((run) => run.isActive);
    if (delivery !== "steer") {
      return active ? this.refuse(409, "agent_busy", "Agent is busy") : { run: this.addRun(agent, prompt) };
    }
    if (active && this.delivery === "steered") {
      active.steers.push(prompt.text);
      return { delivery: "steered", runId: active.id };
    }
    const { id } = this.addRun(agent, prompt);
    return { delivery: "queued", runId: this.delivery === "unnamed" ? undefined : id };
  }

  #stream(run, after, response) {
    if (this.hasExpired) this.refuse(410, "stream_expired", "The stream has expired");
    let next = run.events.findIndex(({ id }) => id === after) + 1;
    if (after && next === 0) this.refuse(400, "invalid_last_event_id");
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(`event: status\ndata: ${JSON.stringify({ runId: run.id, status: run.status })}\n\n`);
    const send = () => {
      if (response.writableEnded) return;
      while (next < run.events.length) response.write(run.events[next++].text);
      if (run.events.at(-1)?.text.includes("\nevent: done\n")) response.end();
    };
    const beat = setInterval(() => response.writableEnded || response.write("event: heartbeat\ndata: {}\n\n"), 15_000);
    this.#streams.add(response);
    run.on("event", send);
    response.on("close", () => {
      clearInterval(beat);
      this.#streams.delete(response);
      run.off("event", send);
    });
    send();
    run.emit("read");
  }

  async #play(run) {
    run.status = "RUNNING";
    // What Tiller puts before a message is no part of the script.
    const steps = (script) => script.replace(/<tiller-context>.*<\/tiller-context>/s, "").split(/[\n;]/);
    const waiting = steps(run.prompt.text);
    let ending = ["FINISHED"];
    try {
      while (waiting.length > 0) {
        run.stopped.signal.throwIfAborted();
        await this.#obey(run, waiting.shift().trim());
        waiting.unshift(...run.steers.splice(0).flatMap(steps));
      }
    } catch (error) {
      ending = run.stopped.signal.aborted ? ["CANCELLED"] : ["ERROR", { message: error.message }];
    }
    run.end(ending[0], this.#push(run), ending[1]);
  }

  async #obey(run, line) {
    const { signal } = run.stopped;
    const [, command, rest] = line.match(/^(\S*)\s*(.*)$/s);
    const wait = (name) => this.#released.has(name) || once(this.#signals, name, { signal });
    switch (command) {
      case "":
        return;
      case "say":
      case "think":
        return run.speak(`${rest} `, command === "think");
      case "count":
        for (let number = 1; number <= Number(rest); number++) run.speak(await sleep(200, `${number} `, { signal }));
        return;
      case "run": {
        const [shell, name] = rest.split(" until ");
        const value = { exitCode: 0, signal: "", stdout: `Output of ${shell}\n`, stderr: "", executionTime: 1 };
        return run.call("shell", { command: shell }, () => Promise.resolve(name && wait(name)).then(() => value));
      }
      case "write": {
        const [path, ...words] = rest.split(" ");
        const fileText = (run.files[path] = `${words.join(" ")}\n`);
        const value = { path: `/workspace/${path}`, linesCreated: 1, fileSize: fileText.length };
        return run.call("write", { path: value.path, fileText }, () => value);
      }
      case "plan": {
        const todos = rest.split(", ").map((content) => ({ content, status: "pending" }));
        return run.call("updateTodos", { todos }, () => ({ todos, totalCount: todos.length }));
      }
      case "wait":
        return wait(rest);
      case "sleep":
        return sleep(Number(rest) * 1000, undefined, { signal });
      case "drop":
        if (run.listenerCount("event") === 0) await once(run, "read", { signal });
        this.dropStreams();
        return once(run, "read", { signal });
      case "fail":
        throw new Error(rest);
      default:
        return run.speak(`You said: ${line} `);
    }
  }

  /** Returns the `git` of the run's result. */
  #push({ agent, files }) {
    if (Object.keys(files).length > 0) {
      const folder = mkdtempSync(join(tmpdir(), "cursor-"));
      const env = { GIT_INDEX_FILE: join(folder, "index"), GIT_WORK_TREE: join(folder, "tree") };
      for (const [path, content] of Object.entries(files)) {
        const file = join(env.GIT_WORK_TREE, join("/", path));
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, content);
      }
      this.#git(["read-tree", agent.commit], env);
      this.#git(["add", "--force", "--ignore-removal", "--", ":/"], env);
      agent.commit = this.#git(["commit-tree", "-p", agent.commit, "-m", "Work", this.#git(["write-tree"], env)]);
      agent.branch ??= `cursor/work-${agent.id.slice(3, 7)}`;
      this.#git(["update-ref", `refs/heads/${agent.branch}`, agent.commit]);
      rmSync(folder, { recursive: true });
    }
    const repoUrl = agent.repos[0].url.replace("https://", "");
    return agent.branch && { branches: [{ repoUrl, branch: this.branchOf(agent) }] };
  }

  #git(args, more) {
    const author = ["-c", "user.name=Cursor", "-c", "user.email=cursor@localhost"];
    const env = { PATH: process.env.PATH, GIT_DIR: this.repository, ...more };
    return execFileSync("git", [...author, ...args], { env, encoding: "utf8", stdio: "pipe" }).trim();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [repository, port] = process.argv.slice(2);
  if (!repository) throw new Error("Give the path of a bare repository, and perhaps a port.");
  const { url } = await new Cursor(repository).listen(Number(port ?? 0));
  console.log(`export CURSOR_BACKEND_URL=${url} CURSOR_API_KEY=${KEY}`);
}
