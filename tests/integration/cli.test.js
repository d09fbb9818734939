import { copyFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { binary, Sandbox } from "../support/sandbox.js";

const RUN = ["run", "--model", "acp:mock"];
const lines = (stdout) => stdout.trimEnd().split("\n").map(JSON.parse);

test("run prints only the reply on stdout; threads and show read it back", async () => {
  const box = new Sandbox().mock();
  expect(await box.tiller([...RUN, "hello"])).toMatchObject({ status: 0, stdout: "You said: hello\n" });
  const threads = await box.json(["threads"]);
  expect(threads).toMatchObject([{ title: "hello", model: "acp:mock", cwd: box.ws }]);
  const [{ id }] = threads;
  await box.tiller(["run", "--thread", id, "-"], { input: "\ufefffrom\r\nstdin\r\n" });
  expect(await box.json(["show", id])).toMatchObject([
    { kind: "user", text: "hello" },
    { kind: "agent", text: "You said: hello" },
    { kind: "user", text: "from\nstdin" },
    { kind: "agent" },
  ]);
  expect((await box.tiller(["show", id])).stdout).toMatch(
    /^# hello\n\n## User\n\nhello\n\n## Agent\n\nYou said: hello\n/,
  );
});

test("--json gives the thread, the batches, then the end or an error", async () => {
  const box = new Sandbox().mock({ turns: { fail: () => Promise.reject({ message: "no quota" }) } });
  const good = lines((await box.tiller([...RUN, "--json", "hi"])).stdout);
  expect(good[0]).toEqual({ type: "thread", id: expect.any(String) });
  expect(good[1]).toMatchObject({ type: "update", threadId: good[0].id, changes: expect.any(Array) });
  expect(good.at(-1)).toEqual({ type: "end", stopReason: "end_turn" });
  const bad = await box.tiller([...RUN, "--json", "fail"]);
  expect([bad.status, lines(bad.stdout).at(-1)]).toEqual([
    1,
    { type: "error", message: expect.stringContaining("no quota") },
  ]);
});

const everything = async ({ write, ask, ws, out, say }) => {
  const wrote = async (path) => ((await write(path, "x\n")).error ? "n" : "y");
  say([await wrote(`${ws}/a`), await ask({ kind: "execute", title: "ls" }), await wrote(`${out}/a`)].join(""));
};

test.each([
  [[], "nnn"],
  [["--approve", "none"], "nnn"],
  [["--approve", "edits"], "ynn"],
  [["--approve", "all"], "yyn"],
])("%j answers an edit, a command and an outside write with %s", async (flags, answers) => {
  const box = new Sandbox().mock({ turns: { everything } });
  expect(await box.tiller([...RUN, ...flags, "everything"])).toMatchObject({ status: 0, stdout: `${answers}\n` });
  expect([box.read("a"), box.read("../out/a")]).toEqual([answers[0] === "y" ? "x\n" : null, null]);
});

test("on a terminal, run shows the diff and asks", async () => {
  const box = new Sandbox().mock({ turns: { go: ({ write, ws }) => write(`${ws}/a`, "new\n") } }).write("a", "old\n");
  const terminal = box.spawn("script", ["-qec", `'${binary("tiller")}' run --model acp:mock go`, "/dev/null"]);
  let screen = "";
  terminal.stdout.on("data", (piece) => (screen += piece));
  await expect.poll(() => screen).toMatch(/1 -old\s+1 \+new.*y to allow/s);
  terminal.stdin.write("y\n");
  expect([(await terminal.ended)[0], box.read("a")]).toEqual([0, "new\n"]);
});

test("Ctrl-C cancels the turn and keeps the partial reply", async () => {
  const box = new Sandbox().mock({ turns: { slow: ({ say, cancelled }) => say("partial") ?? cancelled() } });
  const whileRunning = async (child, seen) => {
    await expect.poll(() => seen.stdout).toBe("partial");
    child.kill("SIGINT");
  };
  expect((await box.tiller([...RUN, "slow"], { whileRunning })).status).toBe(130);
  const [{ id }] = await box.json(["threads"]);
  expect((await box.json(["show", id])).map((entry) => entry.text)).toEqual(["slow", "partial", "Stopped."]);
});

test.each([
  [["run", "hi"], "Choose an agent with --model"],
  [["run", "--model", "acp:nobody", "hi"], 'no agent "nobody"'],
  [["run", "--model", "acp:vibe", "hi"], "uv tool install mistral-vibe"],
  [[...RUN, " "], "empty"],
  [[...RUN, "--cwd", "nowhere", "hi"], "nowhere cannot be opened"],
  [["show", "nothing"], 'no thread "nothing"'],
])("%j is wrong usage, and makes no thread", async (args, words) => {
  const box = new Sandbox().mock();
  expect(await box.tiller(args)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(words) });
  expect(await box.json(["threads"])).toEqual([]);
});

test("broken settings name the file and line, and threads can still be read", async () => {
  const box = new Sandbox().mock();
  await box.tiller([...RUN, "hi"]);
  box.write(`${box.data}/settings.json`, '{\n"agents": [\n{"id": }]}');
  for (const args of [["agents"], [...RUN, "hi"]]) {
    expect(await box.tiller(args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("settings.json, line 3"),
    });
  }
  expect(await box.json(["threads"])).toHaveLength(1);
});

test("the program works with no helper beside it", async () => {
  const box = new Sandbox();
  const alone = box.path("../out/tiller");
  copyFileSync(binary("tiller"), alone);
  const child = box.spawn(alone, ["run", "--model", "acp:demo", "hello"]);
  child.stdin.end();
  expect(await text(child.stdout)).toContain("demo agent");
  expect(await child.ended).toEqual([0, null]);
});

test("the demo agent edits and recalls with no settings at all", async () => {
  const box = new Sandbox();
  await box.tiller(["run", "--model", "acp:demo", "--approve", "edits", "please edit"]);
  expect(box.read("greeting.js")).toContain("function greeting");
  const [{ id }] = await box.json(["threads"]);
  expect((await box.tiller(["run", "--thread", id, "recall"])).stdout).toContain("> please edit");
});
