// What an agent or its commands do after the turn is over.

import { describe, expect, test } from "vitest";
import { start } from "../support/core.js";

const changed = async (thread) => thread.call("changes_list", { scope: { type: "since", entryId: 0 } });
const phase = (thread, wanted) => thread.until(({ turn }) => turn.phase === wanted);

/** A thread whose agent has answered, and runs `later` once the test gives the signal "wake". */
async function sleeping(later) {
  const go = (kit) => {
    kit.say("Started.");
    void kit.signal("wake").then(() => new Function(`return ${kit.later}`)()(kit));
  };
  const started = await start({ turns: { go }, values: { later: String(later) } });
  started.box.write("a.txt", "old\nkept\n");
  await started.thread.turn("go");
  return started;
}

describe("an agent that goes on by itself", () => {
  test("is at work, and undo takes back its edit and leaves the user's", async () => {
    const { box, thread } = await sleeping(({ tool, fs, ws, say }) => {
      // It is quicker than any checkpoint.
      fs.writeFileSync(`${ws}/a.txt`, "late\nkept\n");
      const content = [{ type: "diff", path: `${ws}/a.txt`, oldText: "old\n", newText: "late\n" }];
      tool({ kind: "edit", status: "completed", content });
      say("Fixed.");
    });
    box.write("mine.txt", "mine\n").signal("wake");
    await phase(thread, "running");
    expect((await thread.state()).summary.activity).toBe("working");
    await thread.ended();
    expect(await thread.texts("agent")).toEqual(["Started.", "Fixed."]);
    expect((await thread.state()).canRetry).toBe(false);
    expect((await box.tiller(["diff", thread.id])).stdout).toContain("+late");
    await box.tiller(["undo", thread.id]);
    expect([box.read("a.txt"), box.read("mine.txt")]).toEqual(["old\nkept\n", "mine\n"]);
  });

  test("cannot have undo take a line that the user added in between", async () => {
    const { box, thread } = await sleeping(({ tool, fs, ws, say }) => {
      fs.appendFileSync(`${ws}/a.txt`, "late\n");
      tool({ kind: "execute", status: "completed", rawInput: { command: "echo late >> a.txt" } });
      say("Done.");
    });
    box.write("a.txt", "old\nkept\nmine\n").signal("wake");
    await phase(thread, "running");
    await thread.ended();
    expect(await changed(thread)).toMatchObject([{ path: "a.txt", doubt: expect.stringContaining("between turns") }]);
    await box.tiller(["undo", thread.id]);
    expect(box.read("a.txt")).toContain("mine");
  });

  test("asks as in any turn, and a message waits for its end", async () => {
    const { box, thread } = await sleeping(async ({ write, ws, say }) => {
      await write(`${ws}/b.txt`, "new\n");
      say("Written.");
    });
    box.signal("wake");
    await thread.decision();
    await thread.send("next");
    await thread.decide("allow_once");
    await expect.poll(() => thread.texts("agent")).toEqual(["Started.", "Written.", "You said: next"]);
    expect(await changed(thread)).toMatchObject([{ path: "b.txt", doubt: null }]);
  });

  test("can be stopped", async () => {
    const { box, thread } = await sleeping(({ tool }) => tool({ kind: "think", status: "in_progress" }));
    box.signal("wake");
    await phase(thread, "running");
    await thread.call("agent_cancel");
    expect(await thread.ended()).toMatchObject({ stopReason: "cancelled" });
    expect(box.sent("session/cancel")).toHaveLength(1);
  });

  test("ends its turn by dying", async () => {
    const { box, thread } = await sleeping(async ({ tool, signal }) => {
      tool({ kind: "think", status: "in_progress" });
      await signal("die");
      process.exit(1);
    });
    box.signal("wake");
    await phase(thread, "running");
    box.signal("die");
    expect(await thread.ended()).toMatchObject({ type: "failed" });
    expect((await thread.state()).canRetry).toBe(false);
  });
});

describe("a command that outlives Stop", () => {
  const command =
    "until [ -e ../out/write ]; do sleep 0.05; done; echo late > a.txt; until [ -e ../out/end ]; do sleep 0.05; done";
  const go = ({ tool, childProcess, ws, command, say, cancelled }) => {
    tool({ kind: "execute", status: "in_progress", rawInput: { command } });
    childProcess.spawn("sh", ["-c", command], { cwd: ws, stdio: "ignore", detached: true });
    childProcess.spawn("tail", ["-f", "/dev/null"], { stdio: "ignore" });
    say("Running.");
    return cancelled();
  };
  const isAlive = (box, words) => box.processes().some((process) => process.command.includes(words));

  async function stopped() {
    const { box, core, thread } = await start({ turns: { go }, values: { command } });
    await thread.send("go");
    await expect.poll(() => thread.texts("agent")).toEqual(["Running."]);
    expect((await thread.state()).commands).toMatchObject([{ outlivedTurn: false }]);
    await thread.call("agent_cancel");
    await thread.ended();
    return { box, core, thread };
  }

  test("is shown as running, and its changes are listed while it runs", async () => {
    const { box, thread } = await stopped();
    expect((await thread.state()).commands).toMatchObject([{ line: command, outlivedTurn: true }]);
    expect(await thread.entries("tool")).toMatchObject([{ status: "in_progress" }]);
    expect(await thread.texts("notice")).not.toContain("Stopped.");

    box.signal("write");
    await expect
      .poll(() => changed(thread))
      .toMatchObject([{ path: "a.txt", doubt: expect.stringContaining("outlived") }]);
    box.write("b.txt", "more\n").signal("end");
    await thread.until(({ commands }) => commands.length === 0);
    await expect.poll(() => thread.entries("changes")).toMatchObject([{ files: 2 }]);
    expect((await box.tiller(["undo", thread.id])).stderr).toContain("a.txt changed after the turn");
  });

  test("can be ended, and the agent's other processes live on", async () => {
    const { box, thread } = await stopped();
    await thread.call("terminal_kill", { entryId: (await thread.state()).commands[0].entryId });
    await thread.until(({ commands }) => commands.length === 0);
    expect(await thread.entries("tool")).toMatchObject([{ status: "stopped" }]);
    expect([isAlive(box, "out/write"), isAlive(box, "tail -f")]).toEqual([false, true]);
  });

  test("has its last change recorded when Tiller quits", async () => {
    const { box, core, thread } = await stopped();
    box.signal("write");
    await expect.poll(() => box.read("a.txt")).toBe("late\n");
    await core.quit();
    expect((await box.tiller(["diff", thread.id])).stdout).toContain("+late");
  });

  test("does not make the user's edit a part of the next turn", async () => {
    const { box, thread } = await stopped();
    box.write("mine.txt", "mine\n");
    await thread.turn("hello");
    const prompt = (await thread.entries("user")).at(-1);
    expect(await thread.call("changes_list", { scope: { type: "entry", entryId: prompt.id } })).toEqual([]);
  });
});
