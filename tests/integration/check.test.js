import { describe, expect, test } from "vitest";
import { committing } from "../support/committing.js";
import { restart, start } from "../support/core.js";

const FILE = ".tiller/project.json";
const CHECK = 'echo "a holds $(cat a)"; grep -q good a';

describe("the check", () => {
  test("runs only once trusted, and its exit status is that of `tiller check`", async () => {
    const { box, run, thread, commit } = await committing({
      a: "bad\n",
      [FILE]: `\ufeff{\r\n// ours\r\n"Check": ${JSON.stringify(CHECK)},}`,
    });
    const check = (...flags) => box.tiller(["check", thread.id, ...flags]);
    expect(await check()).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("tiller trust") });
    expect(await box.json(["trust", box.ws])).toEqual([{ file: FILE, name: "check", runs: CHECK }]);
    expect(await check()).toMatchObject({
      status: 1,
      stdout: "a holds bad\n",
      stderr: expect.stringContaining("exit status 1"),
    });
    await run("echo good > a");
    expect((await commit()).stderr).toContain("The check has not run on these files");
    expect(JSON.parse((await check("--json")).stdout)).toMatchObject({ outcome: "passed", output: "a holds good\n" });
    await run(`echo '{"check": "touch ran"}' > ${FILE}`);
    expect([(await check()).status, box.read("ran")]).toEqual([2, null]);
  });

  test("its result belongs to that content, and outlasts the service", async () => {
    const { box, thread, here } = await committing({ a: "good\n", ".gitignore": "out\n" });
    const stale = async () => (await thread.call("check_status")).stale;
    const check = async (command) => {
      await thread.call("check_configure", { settings: { command } });
      await box.tiller(["check", thread.id]);
    };
    await check(`${CHECK}; date > out`);
    expect(await stale()).toBe(null);
    here("echo edited > a");
    expect(await stale()).toBe("a has changed since.");
    here("git checkout a; git commit -q --allow-empty -m later");
    expect(await stale()).toBe(null);
    await thread.call("check_configure", { settings: { command: "true" } });
    expect(await stale()).toBe("The command has changed since.");
    await check("echo formatted >> a");
    expect(await stale()).toBe("a has changed since.");
    await check("true");
    const after = await restart(thread);
    expect(await after.call("check_status")).toMatchObject({ last: { outcome: "passed" }, stale: null });
  });

  test("is started once, and a stop or Ctrl-C ends all that it started", async () => {
    const { box, thread } = await committing({ a: "" });
    await thread.call("check_configure", {
      settings: { command: "echo x >> ../out/runs; echo on; sleep 600 & sleep 600" },
    });
    await Promise.all([thread.call("check_run"), thread.call("check_run")]);
    await thread.call("check_read", { from: 0 });
    await thread.call("check_stop");
    expect([box.read("../out/runs"), (await thread.call("check_status")).last.outcome]).toEqual(["x\n", "stopped"]);
    async function whileRunning(child, seen) {
      await expect.poll(() => seen.stdout).toBe("on\n");
      child.kill("SIGINT");
    }
    expect((await box.tiller(["check", thread.id], { whileRunning })).status).toBe(130);
    expect(box.children()).toEqual([]);
  });

  test.each([
    [{ "package.json": '\ufeff{"scripts": {"test": "vitest"}}', "pnpm-lock.yaml": "" }, "pnpm test"],
    [{ "package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\"", "lint": "x"}}' }, "npm run lint"],
    [{ "Cargo.toml": "" }, "cargo test"],
    [{ Makefile: "all:\r\ntest: all\r\n" }, "make test"],
    [{ "package.json": "{" }, null],
  ])("is suggested from %j, and not run", async (files, suggestion) => {
    const { thread } = await committing(files);
    expect(await thread.call("check_status")).toMatchObject({ suggestion, command: null });
  });
});

describe("after each turn", () => {
  /** Whatever it is told, the agent writes the next of these into `a`. Null writes nothing. */
  async function writing(words, rounds) {
    const prompt = ({ tool, fs, ws, memory, words }) => {
      const word = words[(memory.turns = (memory.turns ?? -1) + 1)];
      tool({ toolCallId: `t${memory.turns}`, kind: "execute", status: "in_progress" });
      if (word) fs.writeFileSync(`${ws}/a`, word);
      tool({ toolCallId: `t${memory.turns}`, sessionUpdate: "tool_call_update", status: "completed" });
      return { stopReason: "end_turn" };
    };
    const { box, thread } = await start({ methods: { "session/prompt": prompt }, values: { words } });
    await thread.call("check_configure", { settings: { command: CHECK, afterTurns: true, rounds } });
    const says = (text) => expect.poll(async () => (await thread.texts("notice")).at(-1)).toContain(text);
    return { box, thread, says };
  }

  test("a failure goes back until the check passes", async () => {
    const { box, thread, says } = await writing(["bad", "worse", "good"], 5);
    await thread.send("go");
    await says("passed.");
    expect(box.prompts().map((texts) => texts.at(-1))).toEqual([
      "go",
      expect.stringMatching(/failed with exit status 1.*round 1 of 5.*a holds bad/s),
      expect.stringMatching(/round 2 of 5.*a holds worse/s),
    ]);
  });

  test("it stops at the stated number of rounds, and counts anew after the user's next message", async () => {
    const { box, thread, says } = await writing(["1", "2", "3", "good"], 1);
    await thread.send("go");
    await says("after 1 round of fixing");
    expect(box.prompts()).toHaveLength(2);
    await thread.send("again");
    await says("passed.");
    expect(box.prompts()).toHaveLength(4);
  });

  test("it stops when the agent changes nothing", async () => {
    const { box, thread, says } = await writing(["bad", null], 5);
    await thread.send("go");
    await says("The agent changed no file");
    expect(box.prompts()).toHaveLength(2);
  });

  test("with no rounds the failure waits for the user to send it", async () => {
    const { box, thread, says } = await writing(["bad", "good"], 0);
    await thread.send("go");
    await says("failed with exit status 1.");
    await thread.call("check_send");
    await says("passed.");
    expect(box.prompts().at(-1).at(-1)).toContain("a holds bad");
    await expect(thread.call("check_configure", { settings: { rounds: 11 } })).rejects.toThrow("10 times at most");
  });
});
