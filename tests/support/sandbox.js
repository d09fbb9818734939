// A scratch home, a project and a folder outside it, for one test.

import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { violations } from "./schema.js";

export const ROOT = resolve(import.meta.dirname, "../..");
export const binary = (name) =>
  resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", process.env.TILLER_PROFILE ?? "debug", name);
const sources = (functions = {}) => Object.fromEntries(Object.entries(functions).map(([name, f]) => [name, String(f)]));

export class Sandbox {
  constructor(root = fs.mkdtempSync(join(tmpdir(), "tiller-"))) {
    this.root = fs.realpathSync(root);
    this.home = join(this.root, "home");
    this.ws = join(this.root, "project");
    this.out = join(this.root, "out");
    for (const folder of [this.home, this.ws, this.out]) fs.mkdirSync(folder);
    this.data = join(this.home, "tiller");
    this.env = { HOME: this.home, TILLER_HOME: this.data, PATH: "/usr/bin:/bin", LANG: "C.UTF-8" };
    this.mark = this.data;
    this.agents = [];
    this.stops = [];
    onTestFinished(async ({ task }) => {
      for (const stop of this.stops.reverse()) await stop(task.result.state === "fail");
      await this.stopService();
      const wrong = violations(this.frames());
      await expect.poll(() => this.processes(), { message: "processes left behind" }).toEqual([]);
      fs.rmSync(this.root, { recursive: true, force: true });
      expect(wrong).toEqual([]);
    });
  }

  /** Adds a mock agent to the settings, or gives it a new script. See tests/mock/agent.mjs. */
  mock({ id = "mock", turns, methods, settings, values, ...rest } = {}) {
    const script = join(this.root, `${id}.json`);
    const shared = { ws: this.ws, out: this.out, ...values };
    const log = join(this.root, "frames.jsonl");
    this.write(
      script,
      JSON.stringify({ log, values: shared, turns: sources(turns), methods: sources(methods), ...rest }),
    );
    return this.agent({
      id,
      command: process.execPath,
      args: [join(ROOT, "tests/mock/agent.mjs"), script],
      ...settings,
    });
  }

  agent(entry) {
    this.agents = [...this.agents.filter((agent) => agent.id !== entry.id), entry];
    return this.write(join(this.data, "settings.json"), JSON.stringify({ agents: this.agents }, null, 2));
  }

  /** Paths count from the project. */
  path(path) {
    return resolve(this.ws, path);
  }

  write(path, content, { mode } = {}) {
    fs.mkdirSync(dirname(this.path(path)), { recursive: true });
    fs.writeFileSync(this.path(path), content);
    if (mode) fs.chmodSync(this.path(path), mode);
    return this;
  }

  read(path) {
    return fs.existsSync(this.path(path)) ? fs.readFileSync(this.path(path), "utf8") : null;
  }

  signal(name) {
    this.write(join(this.out, name), "");
  }

  frames() {
    return (this.read("../frames.jsonl") ?? "").split("\n").slice(0, -1).map(JSON.parse);
  }

  /** The parameters of each such message that the mock got. */
  sent(method) {
    const frames = this.frames().filter(({ from, message }) => from === "client" && message.method === method);
    return frames.map(({ message }) => message.params);
  }

  /** The texts of each prompt that the mock got. */
  prompts() {
    return this.sent("session/prompt").map(({ prompt }) => prompt.map((block) => block.text));
  }

  /** Every living process that descends from something started here. */
  processes() {
    return fs.readdirSync("/proc").flatMap((pid) => {
      try {
        if (!fs.readFileSync(`/proc/${pid}/environ`, "utf8").includes(`TILLER_HOME=${this.mark}`)) return [];
        return [{ pid: Number(pid), command: fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ") }];
      } catch {
        return []; // Not a process, not ours, or just ended.
      }
    });
  }

  /** As `processes`, without the service and `tiller api`. */
  children() {
    return this.processes().filter(({ command }) => !/ (__service|api --stdio) $/.test(command));
  }

  agentProcesses() {
    return this.processes().filter(({ command }) => /^\S*node .*agent\.mjs/.test(command));
  }

  /** The process of this home's service, if one runs. */
  service() {
    return this.processes().find(({ command }) => command.endsWith(" __service "));
  }

  /** A signal reaches it in any namespace, and one that is stopped. */
  async stopService(signal = "SIGTERM") {
    const hasEnded = () => {
      const service = this.service();
      try {
        for (const each of service ? [signal, "SIGCONT"] : []) process.kill(service.pid, each);
      } catch {
        // It has just ended.
      }
      return !service;
    };
    await expect.poll(hasEnded, { message: "the service's end", interval: 5 }).toBe(true);
  }

  /** Unlike `stopService`, it leaves a service alone that a client starts in its place. */
  async killService() {
    const { pid } = this.service();
    process.kill(pid, "SIGKILL");
    await expect.poll(() => this.service()?.pid, { interval: 5 }).not.toBe(pid);
  }

  spawn(program, args, options) {
    const child = spawn(program, args, { cwd: this.ws, env: this.env, ...options });
    child.ended = once(child, "exit");
    this.stops.push(() => child.kill("SIGKILL") && child.ended);
    return child;
  }

  /** Runs `tiller` to its end. `within` is a command that runs it, such as `unshare`. */
  async tiller(args, { input = "", whileRunning, env, within = [], program = binary("tiller") } = {}) {
    const [first, ...rest] = [...within, program, ...args];
    const child = this.spawn(first, rest, { env: { ...this.env, ...env } });
    const seen = { stdout: "" };
    child.stdout.setEncoding("utf8").on("data", (piece) => (seen.stdout += piece));
    child.stdin.end(input);
    const [stderr, [status]] = await Promise.all([
      text(child.stderr),
      once(child, "close"),
      whileRunning?.(child, seen),
    ]);
    return { status, stderr, stdout: seen.stdout };
  }

  async json(args) {
    return JSON.parse((await this.tiller([...args, "--json"])).stdout);
  }
}
