// Several clients of one thread, and the commands for a turn that another has begun.

import { expect, test } from "vitest";
import { ASKING, detach, RUN } from "../support/asking.js";
import { Core, restart, start } from "../support/core.js";
import { binary, Sandbox } from "../support/sandbox.js";

async function waiting(box, id) {
  await expect.poll(() => box.json(["questions", id])).toHaveLength(1);
  return (await box.json(["questions", id]))[0];
}

test("a detached turn's question waits, is shown whole, and is answered once", async () => {
  const box = new Sandbox().mock(ASKING).write("a.txt", "old\n");
  const id = await detach(box, "edit");
  const question = await waiting(box, id);
  expect(question).toMatchObject({ title: "Wants to change a.txt", diffs: [{ path: "a.txt" }] });
  expect((await box.tiller(["questions", id.slice(0, 5)])).stdout).toMatch(
    new RegExp(`${question.id}.*1 -old\\s+1 \\+new`, "s"),
  );
  expect(await box.json(["threads"])).toMatchObject([{ activity: "waiting" }]);
  let said = "";
  const attached = box.tiller(["attach", id], {
    whileRunning: (child) => void child.stderr.on("data", (piece) => (said += piece)),
  });
  await expect.poll(() => said).toContain("Waiting for an answer");

  const answer = (verdict) => box.tiller(["answer", id, verdict, "--question", question.id]);
  const statuses = (await Promise.all([answer("allow"), answer("ALLOW"), answer("allow")])).map(({ status }) => status);
  expect(statuses.toSorted()).toEqual([0, 1, 1]);
  expect(await attached).toMatchObject({ status: 0, stdout: "Wrote it.\n" });
  expect([box.read("a.txt"), await box.json(["questions", id])]).toEqual(["new\n", []]);
  expect(await box.tiller(["attach", id])).toMatchObject({ status: 0, stdout: "" });
});

test("--approve holds for a detached turn, rejects the rest, and for no later turn", async () => {
  const box = new Sandbox().mock(ASKING);
  const core = new Core(box);
  const thread = core.thread(await detach(box, "--approve", "edits", "run"));
  await thread.open();
  expect(await thread.reply()).toBe("n");
  await detach(box, "--thread", thread.id, "--approve", "all", "run");
  await expect.poll(() => thread.texts("agent")).toEqual(["n", "y"]);
  await thread.ended();
  await thread.send("run");
  expect(await waiting(box, thread.id)).toMatchObject({ command: "make all" });
});

test("a message that is queued behind a run gets none of its approvals, and outlasts it", async () => {
  const { box, thread } = await start(ASKING);
  const run = box.tiller(["run", "--thread", thread.id, "--approve", "all", "wait"]);
  await expect.poll(() => thread.texts("agent")).toEqual(["first "]);
  expect(await box.tiller(["run", "--thread", thread.id, "more"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("A turn is running"),
  });
  await thread.send("run");
  box.signal("go");
  expect(await run).toMatchObject({ status: 0, stdout: "first second\n" });
  await thread.decide("reject_once");
  expect(await thread.reply()).toBe("n");
});

test("attach prints the turn so far and then the rest, and leaving it stops nothing", async () => {
  const box = new Sandbox().mock(ASKING);
  const id = await detach(box, "wait");
  const once = (then) => async (child, seen) => {
    await expect.poll(() => seen.stdout).toBe("first ");
    then(child);
  };
  expect((await box.tiller(["attach", id], { whileRunning: once((child) => child.kill("SIGINT")) })).status).toBe(130);
  expect(await box.tiller(["attach", id], { whileRunning: once(() => box.signal("go")) })).toMatchObject({
    status: 0,
    stdout: "first second\n",
  });
});

test("stop cancels another client's turn, and ends an agent that goes on regardless", async () => {
  const box = new Sandbox().mock({ turns: { ...ASKING.turns, deaf: ({ say, never }) => say("first ") ?? never() } });
  for (const prompt of ["wait", "deaf"]) {
    const whileRunning = async (_, seen) => {
      await expect.poll(() => seen.stdout).toBe("first ");
      const [{ id }] = await box.json(["threads"]);
      expect((await box.tiller(["stop", id])).status).toBe(0);
      expect((await box.json(["threads"]))[0].activity).toBe("idle");
    };
    expect((await box.tiller([...RUN, prompt], { whileRunning })).status).toBe(130);
  }
});

test("a question that a run has put on its terminal is answered from the window", async () => {
  const { box, thread } = await start(ASKING);
  const terminal = box.spawn("script", ["-qec", `'${binary("tiller")}' run --thread ${thread.id} edit`, "/dev/null"]);
  let screen = "";
  terminal.stdout.on("data", (piece) => (screen += piece));
  await expect.poll(() => screen).toContain("y to allow");
  await thread.open();
  await thread.decide("allow_once");
  expect([(await terminal.ended)[0], box.read("a.txt")]).toEqual([0, "new\n"]);
  expect(screen).toContain("answered elsewhere");
});

test("a question leaves every client's state once one has answered it", async () => {
  const { box, thread } = await start(ASKING);
  const other = new Core(box).thread(thread.id);
  await other.open();
  await thread.send("run");
  const decision = await other.decide("reject_once");
  await thread.until(({ decisions, turn }) => decisions.length === 0 && turn.phase === "idle");
  await expect(thread.call("agent_decide", { decisionId: decision.id, answer: { optionId: "y" } })).rejects.toThrow();
  expect(await thread.reply()).toBe("n");
});

test("one client's typing and sending leave another's draft", async () => {
  const { box, thread } = await start();
  const other = new Core(box).thread(thread.id);
  await other.open();
  await thread.call("thread_set_draft", { text: "at the desk" });
  await other.call("thread_set_draft", { text: "on the phone" });
  await other.turn("on the phone");
  expect((await (await restart(thread)).open()).draft).toBe("at the desk");
});

test("a message whose id has come before is not sent again, also after a crash", async () => {
  let { box, thread } = await start();
  await Promise.all([1, 2].map(() => thread.send("once", { messageId: "m" })));
  await thread.ended();
  thread = await restart(thread);
  await thread.send("once", { messageId: "m" });
  await thread.turn("once", { messageId: "n" });
  expect([await thread.texts("user"), box.prompts().length]).toEqual([["once", "once"], 2]);
});

test("when the service dies, a run says so and fails, and attach reconnects to tell of it", async () => {
  const box = new Sandbox().mock(ASKING);
  const id = await detach(box, "wait");
  const whileRunning = async (_, seen) => {
    await expect.poll(() => seen.stdout).toBe("first ");
    await box.killService();
  };
  expect(await box.tiller(["attach", id], { whileRunning })).toMatchObject({
    status: 1,
    stdout: "first \n",
    stderr: expect.stringMatching(/was lost.*Connected again.*interrupted/s),
  });
  expect(await box.tiller([...RUN, "wait"], { whileRunning })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("service ended"),
  });
  await expect.poll(() => box.children()).toEqual([]);
});

test("a detached run with a mistyped mode fails, and leaves no thread", async () => {
  const box = new Sandbox().mock(ASKING);
  const { status, stdout, stderr } = await box.tiller([...RUN, "--detach", "--mode", "plna", "hello"]);
  expect([status, stdout, await box.json(["threads"])], stderr).toEqual([2, "", []]);
});

test("a key typed for a question that another client answers does not answer the next", async () => {
  const twice = async ({ write, ws }) => {
    await write(`${ws}/a.txt`, "a");
    await write(`${ws}/b.txt`, "b");
  };
  const box = new Sandbox().mock({ turns: { twice } });
  const terminal = box.spawn("script", ["-qec", [binary("tiller"), ...RUN, "twice"].join(" "), "/dev/null"]);
  let screen = "";
  terminal.stdout.on("data", (piece) => (screen += piece));
  await expect.poll(() => screen).toContain("Type a number");
  terminal.stdin.write("y");
  await expect.poll(() => screen).toMatch(/y$/);
  const [{ id }] = await box.json(["threads"]);
  const [first] = await box.json(["questions", id]);
  await box.tiller(["answer", id, "reject", "--question", first.id]);
  await expect.poll(() => screen).toMatch(/b\.txt[\s\S]*Type a number/);
  // Past the moment in which any line is ignored.
  await new Promise((resolve) => setTimeout(resolve, 1200));
  terminal.stdin.write("\n");
  await expect.poll(() => screen).toContain("Type one of the numbers");
  expect(box.read("b.txt")).toBeNull();
});
