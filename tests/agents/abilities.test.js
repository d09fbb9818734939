// Steering, forks, subagents, added folders, cost and plan limits, with the real agents that offer them.

import { once } from "node:events";
import { createServer, request } from "node:http";
import { expect, test } from "vitest";
import { Core, restart } from "../support/core.js";
import { commitFiles, configureGit } from "../support/git.js";
import { Sandbox } from "../support/sandbox.js";
import { install, modelOf } from "./recipes.js";

async function on(agent, prepare) {
  const box = await install(new Sandbox(), agent);
  await prepare?.(box);
  return { box, thread: await new Core(box).newThread(modelOf(agent)) };
}

/** Waits for the turn's end, allowing whatever it asks. Returns the questions. */
async function allowAll(thread) {
  const asked = [];
  while ((await thread.until(({ turn, decisions }) => (turn.phase === "idle" ? "done" : decisions[0]))) !== "done") {
    asked.push(await thread.decide("allow_once"));
  }
  return asked;
}

const timesSaid = async (thread, words) => (await thread.texts("agent")).filter((text) => text.includes(words)).length;

test.each(["claude", "codex"])("%s: a message during a turn changes its course, with no stop", async (agent) => {
  const { box, thread } = await on(agent);
  await thread.send(`run touch ${box.path("begun")}; sleep 2\nwrite ${box.path("renamed.txt")} new`);
  await thread.decide("allow_once");
  await expect.poll(() => box.read("begun")).toBe("");
  await thread.call("agent_steer", { text: "say Keeping the names." });
  expect(await thread.ended()).toEqual({ type: "ended", stopReason: "end_turn" });
  expect((await thread.entries("user")).map(({ steers }) => steers)).toEqual([undefined, true]);
  expect([await timesSaid(thread, "Keeping the names."), box.read("renamed.txt")]).toEqual([1, null]);
});

test.each(["claude", "codex"])(
  "%s: the reason for a rejection reaches it once, before its next step",
  async (agent) => {
    const { box, thread } = await on(agent);
    await thread.send(`write ${box.path("a.txt")} new\nwrite ${box.path("b.txt")} new`);
    await thread.decide("reject_once", { reason: "say Keeping the names." });
    await expect.poll(() => timesSaid(thread, "Keeping the names.")).toBe(1);
    await thread.ended();
    expect(await thread.texts("user")).toHaveLength(2);
    // The scripted model is so quick that its next call may have begun. That one is withdrawn.
    expect((await thread.entries("tool")).filter(({ verdict }) => verdict?.byUser)).toHaveLength(1);
    expect(box.read("b.txt")).toBe(null);
  },
);

test.each(["claude", "codex"])("%s: a fork remembers up to there, in a worktree too", async (agent) => {
  const { box, thread } = await on(agent, (box) => {
    configureGit(box);
    commitFiles(box, { a: "a\n" });
  });
  await thread.say("remember plum");
  const forks = [await thread.call("thread_fork"), await thread.call("thread_fork", { worktree: true })];
  await thread.say("remember pear");
  for (const { id, cwd } of forks) {
    const fork = thread.core.thread(id);
    await fork.open();
    expect(await fork.say("recall")).toContain("You told me: plum");
    await fork.send(`run touch made-in-${id}`);
    await allowAll(fork);
    expect(box.read(`${cwd}/made-in-${id}`)).toBe("");
    expect(await fork.texts("notice")).toEqual(["Forked here. The agent remembers all of the above."]);
  }
  expect(await thread.say("recall")).toContain("You told me: pear");
});

// Their memory cannot leave its folder.
test.each(["opencode", "opencode2", "vibe"])(
  "%s: a fork in the same folder remembers, and says things once",
  async (agent) => {
    const { thread } = await on(agent);
    await thread.say("remember plum");
    const fork = thread.core.thread((await thread.call("thread_fork")).id);
    await thread.say("remember pear");
    await fork.open();
    expect([await fork.say("recall"), await thread.say("recall")]).toEqual(["You told me: plum", "You told me: pear"]);
  },
);

test("opencode: a fork into a worktree says that it gets a digest, and works there", async () => {
  const { box, thread } = await on("opencode", (box) => {
    configureGit(box);
    commitFiles(box, { a: "a\n" });
  });
  await thread.say("remember plum");
  expect(await thread.call("thread_fork_preview")).toMatchObject({ keepsMemory: true, keepsMemoryInWorktree: false });
  const { id, cwd } = await thread.call("thread_fork", { worktree: true });
  const fork = thread.core.thread(id);
  await fork.open();
  await fork.send("run touch made");
  await allowAll(fork);
  expect([box.read(`${cwd}/made`), box.read("made"), (await fork.texts("notice"))[0]]).toEqual([
    "",
    null,
    expect.stringContaining("digest"),
  ]);
});

const DELEGATING = {
  claude: (prompt) => `tool Agent ${JSON.stringify({ description: "Write the file", prompt })}`,
  codex: (message) => `tool collaboration.spawn_agent ${JSON.stringify({ task_name: "writer", message })}\nrun sleep 3`,
};

test.each(Object.keys(DELEGATING))("%s: a subagent's edit is asked about in its name, and folded", async (agent) => {
  const config = (box) => `${box.home}/.codex/config.toml`;
  const turnOn = (box) => box.write(config(box), `features.multi_agent_v2 = true\n${box.read(config(box))}`);
  const { box, thread } = await on(agent, agent === "codex" ? turnOn : undefined);
  await thread.send(DELEGATING[agent](`write ${box.path("a.txt")} new`));
  const asked = (await allowAll(thread)).find(({ subject }) => subject === "edit");
  const entries = await thread.entries();
  const [card, ...others] = entries.filter(({ subagent }) => subagent);
  expect([asked.subagent, others, box.read("a.txt").trim()]).toEqual([card.label, [], "new"]);
  expect(entries[asked.entryId]).toMatchObject({ within: card.id, status: "completed" });
  expect(entries.filter(({ voice }) => voice === "reply")).toHaveLength(1);
  expect([card.status, await thread.texts("notice")]).toEqual(["completed", []]);
});

test.each(["claude", "codex", "gemini", "opencode", "opencode2", "vibe", "fast-agent"])(
  "%s: an added folder's edit is asked about and undone",
  async (agent) => {
    const { box, thread } = await on(agent, (box) => box.write("../lib/a.txt", "old\n"));
    await thread.say("say hi");
    await thread.call("thread_add_folder", { path: box.path("../lib") });
    await thread.send(`edit ${box.path("../lib/a.txt")} old new`);
    const asked = await allowAll(thread);
    expect(asked.filter(({ subject }) => subject === "edit").map(({ outside }) => outside)).toEqual([false]);
    expect(box.read("../lib/a.txt")).toBe("new\n");
    await box.tiller(["undo", thread.id]);
    expect(box.read("../lib/a.txt")).toBe("old\n");
  },
);

// Claude also pays for naming the thread, whenever it gets to that, so equal turns need not cost the same.
test("claude: the cost is its own figure across restarts, and a fork's is what that adds", async () => {
  const noteWire = (box) =>
    box.agent({ id: "claude", command: "sh", args: ["-c", "claude-agent-acp | tee ../out/wire"] });
  let { box, thread } = await on("claude", noteWire);
  const reported = () => Number([...box.read("../out/wire").matchAll(/"amount":([\d.]+)/g)].at(-1)[1]);
  async function costAfterTurn(each) {
    await each.say("say hi");
    const [{ amount }] = (await each.state()).summary.cost;
    expect(amount).toBeGreaterThan(0);
    await expect.poll(reported).toBeCloseTo(amount, 6);
    return amount;
  }
  let total = await costAfterTurn(thread);
  for (let round = 0; round < 2; round++) {
    thread = await restart(thread);
    const before = total;
    total = await costAfterTurn(thread);
    expect(total).toBeGreaterThan(before);
  }
  expect(await costAfterTurn(thread.core.thread((await thread.call("thread_fork")).id))).toBeLessThan(total);
});

/** Stands before the scripted model as a subscription's server does, and refuses all until `plan.resetsAt`. */
async function subscribe(box, plan) {
  const model = box.env.ANTHROPIC_BASE_URL;
  const server = createServer((asked, answer) => {
    if (Date.now() / 1000 >= plan.resetsAt) {
      const { method, headers } = asked;
      const pass = (reply) => reply.pipe(answer.writeHead(reply.statusCode, reply.headers));
      return asked.pipe(request(model + asked.url, { method, headers }, pass));
    }
    answer.writeHead(429, {
      "content-type": "application/json",
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
      "anthropic-ratelimit-unified-reset": plan.resetsAt,
    });
    answer.end(JSON.stringify({ type: "error", error: { type: "rate_limit_error", message: "Limit reached" } }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  box.stops.push(() => server.close().closeAllConnections());
  delete box.env.ANTHROPIC_API_KEY;
  box.env.CLAUDE_CODE_OAUTH_TOKEN = "dummy";
  box.env.ANTHROPIC_BASE_URL = `http://127.0.0.1:${server.address().port}`;
}

test("claude: a plan's limit shows with its reset, and the turn goes on then", async () => {
  const plan = { resetsAt: 0 };
  const { thread } = await on("claude", (box) => subscribe(box, plan));
  await thread.say("say hi");
  plan.resetsAt = Math.ceil(Date.now() / 1000) + 8;
  expect(await thread.turn("say Back again.")).toMatchObject({ type: "failed" });
  const { limit } = (await thread.open()).session;
  expect(limit).toMatchObject({ status: "reached", name: "5-hour limit", resetsAt: plan.resetsAt * 1000 });
  await thread.call("agent_wait_for_limit", { wait: true });
  await expect.poll(() => timesSaid(thread, "Back again.")).toBe(1);
});
