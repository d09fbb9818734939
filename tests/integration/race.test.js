import { join } from "node:path";
import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { sh } from "../support/git.js";
import { PNG } from "../support/png.js";
import { modelFlags, racing } from "../support/racing.js";
import { Sandbox } from "../support/sandbox.js";

const race = (box, ids, ...flags) => box.json(["race", ...modelFlags(...ids), ...flags, "solve"]);
const pick = (lanes, name) => lanes.map((lane) => lane[name]);

async function begin(core, ids, text = "solve") {
  const blank = await core.newThread(`acp:${ids[0]}`);
  const threads = await blank.call("race_start", { models: ids.map((id) => `acp:${id}`), text });
  const raceId = threads[0].race.id;
  return { raceId, blank, threads: threads.map(({ id }) => core.thread(id)) };
}

/** Each as its phase or outcome, and its check's. */
async function standings(core, raceId) {
  const { contenders } = await core.call("race_status", { raceId });
  return contenders.map(({ turn, question, check }) =>
    [question ? "asks" : (turn.outcome?.stopReason ?? turn.outcome?.type ?? turn.phase), check.last?.outcome]
      .join(" ")
      .trim(),
  );
}

test("each agent gets a worktree that is set up, and keeping one brings back its changes alone", async () => {
  const box = await racing({ project: { setup: "touch ready", check: "test -e ready && grep -x 42 answer.txt" } });
  const lanes = await race(box, ["wrong", "right", "right", "failing"]);
  expect(lanes.map(({ model, stopReason, checked }) => [model, stopReason, checked])).toEqual([
    ["acp:wrong", "end_turn", false],
    ["acp:right", "end_turn", true],
    ["acp:right", "end_turn", true],
    ["acp:failing", null, false],
  ]);
  expect(lanes[3].error).toContain("Out of quota");
  expect(lanes[1]).toMatchObject({ closing: "It is **42**.", changed: { files: 3, added: 4, removed: 2 } });
  expect([new Set(pick(lanes, "cwd")).size, box.read("answer.txt"), box.agentProcesses()]).toEqual([4, null, []]);

  const kept = await box.tiller(["race", "keep", lanes[1].threadId.slice(0, 8)]);
  expect([kept.status, kept.stdout]).toEqual([0, "added    answer.txt\nchanged  list.txt\nadded    same.txt\n"]);
  expect(box.read("answer.txt")).toBe("42\n");
  const { stdout } = await box.tiller(["race", "show", lanes[0].threadId]);
  expect(
    stdout
      .split("\n")
      .slice(1, -1)
      .map((row) => row.split(/ +/)[2]),
  ).toEqual(["archived", "kept", "archived", "archived"]);
  expect(box.read(join(lanes[0].cwd, "answer.txt"))).toBe("41\n");
  expect((await box.tiller(["diff", lanes[0].threadId])).stdout).toContain("+41");
});

test("another can be kept instead, or none, and the user's edits stay", async () => {
  const box = await racing();
  const ids = pick(await race(box, ["wrong", "right"]), "threadId");
  const kept = async () => pick(await box.json(["race", "show", ids[0]]), "kept");
  await box.tiller(["race", "keep", ids[0]]);
  box.write("list.txt", box.read("list.txt").replace("three", "mine"));
  const { status, stderr } = await box.tiller(["race", "keep", ids[1]]);
  expect([status, stderr, await kept()]).toEqual([0, expect.stringContaining("taken out first"), [false, true]]);
  expect(box.read("list.txt")).toBe("ONE\ntwo\nmine\nfour\n42\n");

  box.write("answer.txt", "43\n");
  const refused = await box.tiller(["race", "keep", ids[0]]);
  expect([refused.status, refused.stderr, box.read("same.txt")]).toEqual([
    2,
    expect.stringContaining("answer.txt"),
    "alike\n",
  ]);
  box.write("answer.txt", "42\n");
  await box.tiller(["race", "undo", ids[0]]);
  expect([await kept(), sh(box, "git status --short")]).toEqual([[false, false], "M list.txt"]);
  await box.tiller(["race", "keep", ids[0]]);
  expect([await kept(), box.read("answer.txt")]).toEqual([[true, false], "41\n"]);
});

test("a keep that is undone in its thread is none, and a conflict with the user's edit is named", async () => {
  const box = await racing();
  const [id, other] = pick(await race(box, ["wrong", "right"]), "threadId");
  await box.tiller(["race", "keep", id]);
  const thread = new Core(box).thread(id);
  const scope = { type: "entry", entryId: (await thread.entries("restore"))[0].id };
  await thread.call("changes_revert", { scope, files: await thread.call("changes_list", { scope }) });
  expect(pick(await box.json(["race", "show", id]), "kept")).toEqual([false, false]);
  box.write("answer.txt", "mine\n");
  const { status, stdout } = await box.tiller(["race", "keep", other]);
  expect([status, stdout, box.read("answer.txt")]).toEqual([
    1,
    expect.stringMatching(/conflict +answer.txt/),
    expect.stringMatching(/mine.*42/s),
  ]);
});

test("a follow-up waits in the queue of one at work, and passes over one without its worktree", async () => {
  const box = await racing();
  const core = new Core(box);
  const { raceId, threads } = await begin(core, ["hanging", "wrong", "wrong"]);
  await expect.poll(() => standings(core, raceId)).toEqual(["running", "end_turn failed", "end_turn failed"]);
  await threads[1].call("worktree_remove", { discard: true });
  const { status, stderr } = await box.tiller(["race", "--continue", "again"]);
  expect([status, stderr]).toEqual([0, expect.stringContaining("waits in its queue")]);
  await core.call("race_send", { raceId, text: "again" });
  await threads[2].ended();
  expect([(await threads[0].state()).queue.length, await threads[1].texts("user"), box.read("answer.txt")]).toEqual([
    2,
    ["solve"],
    null,
  ]);
});

test("all start from the same commit and uncommitted changes, which stay the user's to change or discard", async () => {
  const box = await racing({ project: {} });
  box.write("mine.txt", "draft\n").write("junk.txt", "").write("list.txt", "one\ntwo\nTRIED\nfour\nfive\n");
  const lanes = await race(box, ["right", "wrong"], "--with-changes", "--branch", "try");
  expect(pick(lanes, "branch")).toEqual(["try-1", "try-2"]);
  expect(pick(lanes, "checked")).toEqual([null, null]);
  expect(lanes.map(({ cwd }) => box.read(join(cwd, "mine.txt")))).toEqual(["draft\n", "draft\n"]);
  sh(box, "echo final > mine.txt; rm junk.txt; git checkout list.txt");
  expect((await box.tiller(["race", "keep", lanes[1].threadId])).status).toBe(0);
  expect([box.read("mine.txt"), box.read("answer.txt")]).toEqual(["final\n", "41\n"]);
  expect([box.read("junk.txt"), box.read("list.txt")]).toEqual([null, "ONE\ntwo\nthree\nfour\n41\n"]);
});

test("a follow-up goes to all, and each is checked again", async () => {
  const box = await racing();
  await race(box, ["wrong", "right"]);
  const lanes = await box.json(["race", "--continue", "again"]);
  expect([pick(lanes, "checked"), pick(lanes, "closing")]).toEqual([
    [true, true],
    ["Now it is 42.", "Now it is 42."],
  ]);
});

test.each([
  [modelFlags("right"), "2 to 8 agents"],
  [modelFlags(...Array(9).fill("right")), "2 to 8 agents"],
  [modelFlags("right", "nobody"), "nobody"],
  [[...modelFlags("right"), "--model", "remote-agent:cursor"], "another machine"],
  [[...modelFlags("right", "wrong"), "--base", "nowhere"], "no branch or commit"],
  [[...modelFlags("right", "wrong"), "--branch", "taken"], "taken-2"],
])("a race that cannot be made leaves nothing behind: %j", async (flags, why) => {
  const box = await racing();
  sh(box, "git branch taken-2");
  const { status, stderr } = await box.tiller(["race", ...flags, "solve"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(why)]);
  expect([await box.json(["threads"]), sh(box, "git worktree list | wc -l; git branch | wc -l")]).toEqual([[], "1\n2"]);
});

test("it needs a repository, says when the check is not trusted, and fails if all do", async () => {
  const bare = await new Sandbox().mock().tiller(["race", ...modelFlags("mock", "mock"), "solve"]);
  expect([bare.status, bare.stderr]).toEqual([2, expect.stringContaining("needs a git repository")]);
  const box = await racing({ isTrusted: false });
  const { status, stderr } = await box.tiller(["race", ...modelFlags("failing", "failing"), "solve"]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/not trusted.*No agent finished/s)]);
});

test("in a terminal's race one that hangs holds up no other, and Ctrl-C ends it", async () => {
  const box = await racing();
  const whileRunning = async (child) => {
    await expect.poll(async () => (await box.json(["threads"])).length).toBe(3);
    const [{ id }] = await box.json(["threads"]);
    await expect.poll(async () => pick(await box.json(["race", "show", id]), "checked")).toEqual([null, true, true]);
    child.kill("SIGINT");
  };
  const { status, stdout, stderr } = await box.tiller(
    ["race", ...modelFlags("hanging", "asking", "right"), "--json", "solve"],
    { whileRunning },
  );
  expect([status, pick(JSON.parse(stdout), "stopReason")]).toEqual([130, ["cancelled", "end_turn", "end_turn"]]);
  expect(stderr).toMatch(/asking\] It has a question.\ntiller: Rejected/);
  expect(box.agentProcesses()).toEqual([]);
});

test("a killed terminal takes its agents along, and a detached race goes on", async () => {
  const box = await racing();
  const whileRunning = async (child) => {
    await expect.poll(() => box.prompts()).toHaveLength(2);
    child.kill("SIGKILL");
  };
  await box.tiller(["race", ...modelFlags("deaf", "deaf"), "solve"], { whileRunning });
  await expect.poll(() => box.agentProcesses()).toEqual([]);

  const ids = (await box.tiller(["race", ...modelFlags("wrong", "right"), "--detach", "solve"])).stdout
    .trim()
    .split("\n");
  expect(ids).toHaveLength(2);
  await expect.poll(async () => pick(await box.json(["race", "show", ids[0]]), "checked")).toEqual([false, true]);
});

test("one that fails, hangs or asks holds up no other, and keeping stops them", async () => {
  const box = await racing();
  const core = new Core(box);
  const { raceId, threads } = await begin(core, ["failing", "deaf", "asking", "right"]);
  await expect.poll(() => standings(core, raceId)).toEqual(["failed failed", "running", "asks", "end_turn passed"]);
  await expect(threads[1].call("race_keep")).rejects.toThrow("A turn is running");
  await expect(threads[3].call("race_keep", { to: "outdated" })).rejects.toThrow("changed since the preview");
  expect(pick(await core.call("threads_list"), "archived")).not.toContain(true);

  await threads[3].call("race_keep");
  const { contenders } = await core.call("race_status", { raceId });
  expect(contenders.map(({ thread }) => [thread.archived, thread.activity])).toEqual([
    ...Array(3).fill([true, "idle"]),
    [false, "idle"],
  ]);
  expect((await threads[1].texts("notice")).join()).not.toContain("service ended");
  await core.call("race_send", { raceId, text: "again" });
  await threads[3].ended();
  expect(await Promise.all(threads.map(async (it) => (await it.texts("user")).length))).toEqual([1, 1, 1, 2]);
});

test("a race survives a crash, with its times, outcomes and checks", async () => {
  const box = await racing();
  const first = new Core(box);
  const { raceId, threads } = await begin(first, ["wrong", "hanging", "failing"]);
  await expect.poll(() => standings(first, raceId)).toEqual(["end_turn failed", "running", "failed failed"]);
  const before = (await first.call("race_status", { raceId })).contenders[0].workedMs;
  await first.kill();

  const core = new Core(box);
  expect(await standings(core, raceId)).toEqual(["end_turn failed", "idle", "failed failed"]);
  const { title, contenders } = await core.call("race_status", { raceId });
  expect([title, contenders[0].workedMs, before > 0, contenders[1].hasBegun]).toEqual(["solve", before, true, true]);
  await core.call("race_send", { raceId, text: "again" });
  await expect.poll(() => standings(core, raceId)).toEqual(Array(3).fill("end_turn passed"));
  await core.thread(threads[1].id).call("race_keep");
  expect(box.read("answer.txt")).toBe("42\n");
});

test("the blank thread's images and sandbox go to all, and its draft is spent", async () => {
  const box = await racing();
  const core = new Core(box);
  const blank = await core.newThread("acp:right");
  await blank.call("thread_set_sandbox", { on: true });
  await blank.call("image_attach", { name: "shot.png", data: PNG });
  await blank.call("thread_set_draft", { text: "solve" });
  const threads = await blank.call("race_start", { models: ["acp:demo", "acp:demo"], text: "hello" });
  for (const { id } of threads) {
    const { entries, state } = await core.open(id);
    expect(state.sandbox).toEqual({ byAgent: false, problem: null });
    expect((await core.thread(id).call("image_read", { imageId: entries[0].images[0].id })).data).toBe(PNG);
  }
  const { draft, state } = await blank.open();
  expect([draft, state.images]).toEqual(["", []]);
});
