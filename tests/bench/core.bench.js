import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { AGENTS_FOLDER } from "../../scripts/agents.mjs";
import { install } from "../agents/recipes.js";
import { Core } from "../support/core.js";
import { binary, Sandbox } from "../support/sandbox.js";
import { mebibytes, medians, percentile, report, reportRatio, timed } from "./measure.js";
import { benchBox, fill, largeStore } from "./workloads.js";

/** Starts the agent, sends the prompt, and throws away what comes until the turn ends. */
async function barePipe(box, text) {
  const agent = box.spawn(box.agents[0].command, box.agents[0].args);
  const params = { sessionId: "s", prompt: [{ type: "text", text }] };
  agent.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "session/prompt", params })}\n`);
  agent.stdout.on("data", (bytes) => bytes.includes("stopReason") && agent.stdin.end());
  await once(agent, "close");
}

async function run(box, text, ...args) {
  const { status, stdout } = await box.tiller(["run", "--model", "acp:mock", ...args, text]);
  expect([status, stdout.slice(-4)]).toEqual([0, "END\n"]);
}

test("tiller run", async () => {
  const box = benchBox();
  const many = "chunks 200000";
  const times = await medians(
    5,
    () => timed(() => run(box, many)),
    () => timed(() => barePipe(box, many)),
  );
  reportRatio("`tiller run`, 200,000 chunks, against the bare pipe", 1.2, ...times);
  const [{ id }] = await box.json(["threads"]);
  expect((await box.json(["show", id]))[1].text.match(/## Step/g)).toHaveLength(10_000);

  const installed = (name) => join(AGENTS_FOLDER, name, "node_modules", ".bin", name);
  const node = installed("node");
  const acpx = installed("acpx");
  const agent = [box.agents[0].command, ...box.agents[0].args].join(" ");
  const throughAcpx = () =>
    expect(String(execFileSync(node, [acpx, "--agent", agent, "exec", "chunks 0"], { env: box.env }))).toContain("END");
  const once = await medians(
    7,
    () => timed(() => run(box, "chunks 0")),
    () => timed(throughAcpx),
  );
  reportRatio("`tiller run`, one chunk, against acpx", 0.15, ...once);
});

test("tiller threads", async () => {
  const box = benchBox();
  const core = new Core(box);
  for (let index = 0; index < 20; index++)
    await (await core.newThread()).call("thread_rename", { title: `Thread ${index}` });
  // A shell runs many at a time, since starting one process from here takes longer than either does.
  const each =
    (...command) =>
    async () => {
      const script = 'for ((i = 0; i < 100; i++)); do "$@" > /dev/null || exit; done';
      return (await timed(() => execFileSync("bash", ["-c", script, "bash", ...command], { env: box.env }))) / 100;
    };
  const times = await medians(7, each(binary("tiller"), "threads"), each("git", "--version"));
  reportRatio("`tiller threads`, 20 threads, with the service running, against `git --version`", 5, ...times);
});

test("checkpoints", async () => {
  const box = benchBox();
  for (let index = 0; index < 20_000; index++)
    box.write(`p${index % 40}/m${index % 800}/f${index}.rs`, `fn f${index}() {}\n`.repeat(20));
  // With anything ignored, Tiller must also ask git whether it tracks that.
  box.write(".gitignore", "target/\n");
  box.write("target/built", "");
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.org", ...args], {
      cwd: box.ws,
      env: box.env,
    });
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["-c", "gc.auto=0", "commit", "-qm", "all"],
  ])
    git(...args);
  // Tiller and git both reread files that changed just before they were recorded, so let the files age.
  await sleep(3000);
  const [full, empty, status] = await medians(
    41,
    () => timed(() => run(box, "chunks 0")),
    () => timed(() => run(box, "chunks 0", "--cwd", box.out)),
    () => timed(() => git("status")),
  );
  reportRatio(
    "what checkpoints add to a fresh `tiller run` in 20,000 files, against `git status`",
    1.5,
    full - empty,
    status,
  );
});

test("search", async () => {
  const stores = [new Core(benchBox()), new Core(benchBox())];
  for (let thread = 0; thread < 10; thread++) await fill(stores[0], "entries 99998");
  await fill(stores[1], "entries 99998");
  for (const query of ["imports", "file4242.", "module976 step"]) {
    const search = (core) => () => timed(async () => expect(await core.call("search", { query })).not.toEqual([]));
    reportRatio(
      `search for “${query}” in 1,000,000 entries, against 100,000`,
      3,
      ...(await medians(9, ...stores.map(search))),
    );
  }
});

test("the sandbox", async () => {
  const box = await install(new Sandbox(), "gemini");
  for (let index = 0; index < 2000; index++) box.write(`p${index % 20}/m${index % 200}/f${index}.rs`, "fn f() {}\n");
  const firstReply =
    (...flags) =>
    async () => {
      const start = performance.now();
      let replied;
      const whileRunning = (child) => child.stdout.once("data", () => (replied = performance.now()));
      const { stdout } = await box.tiller(["run", "--model", "acp:gemini", ...flags, "say hi"], { whileRunning });
      expect(stdout).toBe("hi\n");
      await box.stopService();
      return replied - start;
    };
  // The agent's own start varies by more than the target allows, so this takes many rounds.
  const times = await medians(25, firstReply("--sandbox"), firstReply());
  reportRatio("Gemini CLI's first reply in the sandbox, 2,000 files, against outside", 1.1, ...times);
});

test("many threads", async () => {
  const box = benchBox();
  const stamps = async ({ say, sleep, signal }) => {
    await signal("go");
    await sleep(Math.random() * 50);
    for (let index = 0; index < 100; index++) {
      say(`${performance.timeOrigin + performance.now()} `);
      await sleep(50);
    }
  };
  box.mock({ id: "stamping", turns: { stamps }, log: "/dev/null" });
  const core = new Core(box);
  let delays;
  core.watch(({ event, payload }) => {
    const now = performance.timeOrigin + performance.now();
    const changes = event === "agent-update" ? payload.changes : [];
    const texts = changes.map(({ text, entry }) => text ?? (entry?.kind === "agent" ? entry.text : ""));
    for (const stamp of texts.join("").split(" ").filter(Boolean)) delays.push(now - Number(stamp));
  });
  const streaming = (count) => async () => {
    rmSync(box.path("../out/go"), { force: true });
    delays = [];
    const threads = [];
    for (let index = 0; index < count; index++) {
      threads.push(await core.newThread("acp:stamping"));
      await threads[index].send("stamps");
    }
    for (const thread of threads) await thread.until(({ turn }) => turn.phase === "running");
    box.signal("go");
    for (const thread of threads) await thread.ended();
    expect(delays).toHaveLength(100 * count);
    return percentile(delays, 0.95);
  };
  const times = await medians(3, streaming(50), streaming(1));
  reportRatio("a chunk's way to a client while 50 threads stream, p95, against 1 thread", 3, ...times);
});

test("the service at rest", async () => {
  const { box } = await largeStore();
  await box.stopService();
  const core = new Core(box);
  const [{ id }] = await core.call("threads_list");
  await core.open(id);
  await sleep(3000);
  report("the service at rest, large store, with no window", 30, mebibytes([box.service()]), " MiB");
});

test("a first prompt", async () => {
  const box = await install(new Sandbox(), "gemini");
  // This notes when each prompt is written to the agent.
  const note = `while IFS= read -r line; do case "$line" in *session/prompt*) echo "$EPOCHREALTIME" > ../out/at;; esac; printf '%s\\n' "$line"; done`;
  box.agent({ id: "gemini", command: "bash", args: ["-c", `${note} | gemini --acp`] });
  let core;
  let thread;
  async function untilWritten() {
    await thread.call("thread_set_draft", { text: "say hi" });
    await sleep(8000);
    const start = performance.timeOrigin + performance.now();
    const ended = core.next(({ payload }) => payload.changes?.some(({ state }) => state?.turn.outcome));
    await thread.send("say hi");
    await ended;
    expect((await thread.texts("agent")).at(-1)).toBe("hi");
    return Number(box.read("../out/at")) * 1000 - start;
  }
  async function first() {
    await core?.quit();
    core = new Core(box);
    thread = await core.newThread("acp:gemini");
    return untilWritten();
  }
  reportRatio(
    "from sending to `session/prompt`, new thread on Gemini CLI, against a later prompt",
    2,
    ...(await medians(3, first, untilWritten)),
  );
});
