// Drives the core as the window does, through `tiller api --stdio`.

import { createInterface } from "node:readline";
import { expect } from "vitest";
import { binary, Sandbox } from "./sandbox.js";

export class Core {
  events = [];
  /** By thread id: the latest state that an update or an opening has shown, with its batch number. */
  #shown = new Map();
  #waiting = new Map();
  #nextId = 0;
  #watchers = new Set();

  /** `within` is a command that runs it, such as `setpriv`. */
  constructor(box, args = [], { within = [], program = binary("tiller") } = {}) {
    this.box = box;
    const [first, ...rest] = [...within, program, ...args, "api", "--stdio"];
    this.process = box.spawn(first, rest, { stdio: ["pipe", "pipe", "pipe"] });
    this.stderr = "";
    this.process.stderr.on("data", (piece) => (this.stderr += piece));
    createInterface(this.process.stdout).on("line", (line) => {
      // A kill can cut the last line.
      if (this.process.killed) return;
      const message = JSON.parse(line);
      if (message.event) this.#receive(message);
      else this.#waiting.get(message.id)(message);
    });
  }

  #receive(message) {
    this.events.push(message);
    if (message.event === "agent-update") {
      const { threadId, seq, changes } = message.payload;
      const change = changes.findLast(({ type }) => type === "state");
      if (change) this.#shown.set(threadId, { seq, state: change.state });
    }
    for (const watcher of this.#watchers) watcher(message);
  }

  async open(threadId) {
    const snapshot = await this.call("thread_open", { threadId });
    // A later batch can arrive before the answer does.
    const isOvertaken = this.#shown.get(threadId)?.seq > snapshot.seq;
    if (!isOvertaken) this.#shown.set(threadId, { seq: snapshot.seq, state: snapshot.state });
    return snapshot;
  }

  stateOf(threadId) {
    const shown = this.#shown.get(threadId);
    if (!shown) throw new Error("This core has shown no state of the thread yet. Call `open()` first.");
    return shown.state;
  }

  async call(command, args = {}) {
    const id = this.#nextId++;
    this.process.stdin.write(`${JSON.stringify({ id, command, args })}\n`);
    const { result, error } = await new Promise((resolve) => this.#waiting.set(id, resolve));
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  watch(watcher) {
    this.#watchers.add(watcher);
  }

  /** The next event that passes `test`. */
  next(test) {
    return new Promise((resolve) => {
      const watcher = (event) => test(event) && this.#watchers.delete(watcher) && resolve(event);
      this.#watchers.add(watcher);
    });
  }

  async newThread(model = "acp:mock", cwd = this.box.ws) {
    return this.thread((await this.call("thread_create", { cwd, model })).id);
  }

  thread(id) {
    return new Thread(this, id);
  }

  /** The service goes on. */
  async disconnect() {
    this.process.stdin.end();
    await this.process.ended;
  }

  async quit() {
    await this.disconnect();
    expect((await this.box.tiller(["service", "stop"])).status).toBe(0);
    expect(this.box.service()).toBeUndefined();
  }

  /** Kills the service too. */
  async kill() {
    this.process.kill("SIGKILL");
    await this.process.ended;
    await this.box.stopService("SIGKILL");
  }
}

class Thread {
  constructor(core, id) {
    Object.assign(this, { core, id });
  }

  call(command, args) {
    return this.core.call(command, { threadId: this.id, ...args });
  }

  /**
   * Does what showing the thread in the window does, and returns its snapshot. That puts other threads off screen,
   * makes this the one that the next launch shows, and closes a turn that a crash left open.
   */
  open() {
    return this.core.open(this.id);
  }

  /** The state that a window would show now. It sends the core nothing, so looking changes nothing. */
  async state() {
    return this.core.stateOf(this.id);
  }

  async entries(kind) {
    const { entries } = await this.call("thread_page", { from: 0, count: 1000 });
    return entries.filter((entry) => !kind || entry.kind === kind);
  }

  async texts(kind) {
    return (await this.entries(kind)).map((entry) => entry.text);
  }

  batches() {
    const updates = this.core.events.filter(({ event }) => event === "agent-update").map(({ payload }) => payload);
    return updates.filter((update) => update.threadId === this.id);
  }

  /** Waits until `pick` finds something in the thread's state, and returns that. */
  async until(pick) {
    let found;
    await expect.poll(async () => (found = pick(await this.state())), { message: String(pick) }).toBeTruthy();
    return found;
  }

  send(text, more) {
    return this.call("agent_prompt", { text, ...more });
  }

  /** Waits for the turn to end, and returns its outcome. */
  async ended() {
    return (await this.until(({ turn }) => turn.phase === "idle" && turn)).outcome;
  }

  async turn(text, more) {
    await this.send(text, more);
    return this.ended();
  }

  /** The last reply, once the turn has ended. */
  async reply() {
    await this.ended();
    return (await this.texts("agent")).at(-1);
  }

  async say(text, more) {
    await this.send(text, more);
    return this.reply();
  }

  decision() {
    return this.until((state) => state.decisions[0]);
  }

  /** Answers the oldest open question with its option of this kind. */
  async decide(kind, more) {
    const decision = await this.decision();
    const optionId = decision.options.find((option) => option.kind === kind)?.id;
    await this.call("agent_decide", { decisionId: decision.id, answer: { optionId, ...more } });
    return decision;
  }

  async screen() {
    const [card] = await this.entries("tool");
    return (await this.call("entry_detail", { entryId: card.id })).screen;
  }

  /** The changed lines of an entry's diffs, such as "-2 old" and "+2 new". */
  async changedLines(entryId) {
    const { diffs } = await this.call("entry_detail", { entryId });
    const hunks = diffs.flatMap((diff) => diff.sections).filter((section) => section.type === "hunk");
    const side = (sign, start, lines) => lines.map((line, index) => `${sign}${start + index} ${line.spans.join("")}`);
    return hunks.flatMap((hunk) => [
      ...side("-", hunk.oldStart, hunk.removed),
      ...side("+", hunk.newStart, hunk.added),
    ]);
  }
}

/** A sandbox with a mock agent, a running core, and a new thread. */
export async function start(script, env) {
  const box = new Sandbox().mock(script);
  Object.assign(box.env, env);
  const core = new Core(box);
  return { box, core, thread: await core.newThread() };
}

/** The same thread in a new core, after the old one was killed. */
export async function restart(thread) {
  await thread.core.kill();
  return new Core(thread.core.box).thread(thread.id);
}
