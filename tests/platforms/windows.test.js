import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { WINDOWS_NODE } from "../../scripts/platforms.mjs";
import { Registry } from "../support/registry.js";
import { onWindows, startWine, TILLER, WineSandbox } from "../support/wine.js";

beforeAll(startWine);

const RUN = ["run", "--model", "acp:mock"];
const idOf = async (box) => (await box.json(["threads"]))[0].id;
const sleepers = (box) => box.processes().filter(({ command }) => command.includes("setInterval"));

const edit = async ({ write, ws, say }) => {
  const results = [await write(`${ws}\\src\\a.txt`, "new\n"), await write(`${ws}/src/deep/é.txt`, "é\n")];
  say(results.map(({ error }) => (error ? "n" : "y")).join(""));
};

test("a turn is run, its edits wait for approval, and they are shown and undone", async () => {
  const box = new WineSandbox().mock({ turns: { edit } }).write("src/a.txt", "old\n");
  expect(await box.tiller([...RUN, "hello"])).toMatchObject({ status: 0, stdout: "You said: hello\n" });
  expect(await box.tiller([...RUN, "edit"])).toMatchObject({ status: 0, stdout: "nn\n" });
  expect(box.read("src/a.txt")).toBe("old\n");

  const id = await idOf(box);
  expect(await box.tiller(["run", "--thread", id, "--detach", "edit"])).toMatchObject({ status: 0 });
  for (const path of ["src/a.txt", "src/deep/é.txt"]) {
    await expect.poll(() => box.json(["questions", id])).toMatchObject([{ diffs: [{ path }] }]);
    const [question] = await box.json(["questions", id]);
    expect(await box.tiller(["answer", id, "allow", "--question", question.id])).toMatchObject({ status: 0 });
  }
  await box.tiller(["attach", id]);
  expect([box.read("src/a.txt"), box.read("src/deep/é.txt")]).toEqual(["new\n", "é\n"]);
  expect((await box.tiller(["diff", id])).stdout).toContain("+++ b/src/a.txt\n@@ -1,1 +1,1 @@\n-old\n+new\n");

  await box.stopService();
  expect(await box.tiller(["undo", id])).toMatchObject({ status: 0 });
  expect([box.read("src/a.txt"), box.read("src/deep/é.txt")]).toEqual(["old\n", null]);
});

test("a protected path is protected in each of its spellings", async () => {
  const go = async ({ write, ws, say }) => {
    let answers = "";
    for (const name of [".GIT\\config", ".git.\\config", ".git \\config", ".mcp.json::$DATA", ".MCP.json.", "free"])
      answers += (await write(`${ws}\\${name}`, "x")).error ? "n" : "y";
    say(answers);
  };
  const box = new WineSandbox().mock({ turns: { go } });
  expect((await box.tiller([...RUN, "--approve", "edits", "go"])).stdout).toBe("nnnnny\n");
});

test("the built-in demo runs, and the doctor says that there is no sandbox", async () => {
  const box = new WineSandbox();
  expect(await box.tiller(["run", "--model", "acp:demo", "hello"])).toMatchObject({ status: 0 });
  expect((await box.tiller(["doctor"])).stdout).toMatch(/sandbox.*Linux/i);
});

test("clients that start at once share one service, which holds none of their pipes", async () => {
  const box = new WineSandbox().mock();
  const core = box.core();
  const runs = await Promise.all(["a", "b", "c", "d"].map((text) => box.tiller([...RUN, text])));
  expect(runs.map(({ stdout }) => stdout)).toEqual(["a", "b", "c", "d"].map((text) => `You said: ${text}\n`));
  expect(await core.call("threads_list")).toHaveLength(4);
  await core.disconnect();
});

test("a service that cannot start says why", async () => {
  const box = new WineSandbox();
  box.write(join(box.data, "tiller.db", "in the way"), "");
  expect(await box.tiller(["threads"])).toMatchObject({ status: 1, stderr: expect.stringContaining("tiller.db") });
});

test("every line of a script runs, past a batch file, and quotes and the status are kept", async () => {
  const go = async ({ run, say }) => {
    const lines = ["set WORD=second", "shim first", "echo %WORD%>>log", "node -e \"process.exit('a b'.length + 300)\""];
    const ended = [await run(lines.join("\n")), await run("node -e \"fs.writeFileSync('one', 'a \" \"b')\" & exit 2")];
    say(ended.map(({ exitStatus }) => exitStatus.exitCode).join());
  };
  const box = new WineSandbox().mock({ turns: { go } }).write("../out/shim.cmd", "@echo %1>>log\r\n");
  expect((await box.tiller([...RUN, "--approve", "all", "go"])).stdout).toMatch(/^303,/);
  expect(box.read("log")).toBe("first\r\nsecond\r\n");
});

test("a batch file gets its arguments as text", async () => {
  const go = ({ run, args }) => run("shim", { args });
  const args = ["a b", "x&echo>made", "(y)|z"];
  const box = new WineSandbox().mock({ turns: { go }, values: { args } });
  box.write("../out/shim.cmd", "@node %~dp0note.js %*\r\n");
  box.write("../out/note.js", 'require("fs").writeFileSync("got", JSON.stringify(process.argv.slice(2)))');
  await box.tiller([...RUN, "--approve", "all", "go"]);
  expect([JSON.parse(box.read("got")), box.read("made")]).toEqual([args, null]);
});

const startSleeper = ({ childProcess, say }) => {
  childProcess.spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { detached: true, stdio: "ignore" });
  say("started");
};

test.each(["stopService", "killService"])("what an agent has started ends at %s", async (end) => {
  const box = new WineSandbox().mock({ turns: { startSleeper }, ignoresEnd: true });
  const core = box.core();
  const thread = await core.newThread("acp:mock", onWindows(box.ws));
  await thread.send("startSleeper");
  await expect.poll(() => sleepers(box)).toHaveLength(1);
  await core.disconnect();
  await box[end]();
  await expect.poll(() => box.processes()).toEqual([]);
});

test("an agent cannot trust a project for the user", async () => {
  const go = ({ childProcess, tiller, say }) =>
    say(childProcess.spawnSync(tiller, ["trust", "."], { encoding: "utf8" }).stderr);
  const box = new WineSandbox().mock({ turns: { go }, values: { tiller: onWindows(TILLER) } });
  box.write(".tiller/project.json", '{"check":"echo"}');
  expect((await box.tiller([...RUN, "go"])).stdout).toContain("started by an agent");
});

test("a project's check runs in cmd", async () => {
  const box = new WineSandbox().mock().write(".tiller/project.json", '{"check":"echo (one)>ran\\nexit 3"}');
  await box.tiller(["trust", "."]);
  await box.tiller([...RUN, "hello"]);
  expect(await box.tiller(["check", await idOf(box)])).toMatchObject({ status: 1 });
  expect(box.read("ran")).toBe("(one)\r\n");
});

test("a registry's program is found without its .exe, and a cancelled npm leaves no child", async () => {
  const box = new WineSandbox();
  const registry = await Registry.start(box);
  registry.files.set("/a", registry.pack("zip", { "bin/agent.exe": readFileSync(WINDOWS_NODE) }));
  const binary = { archive: `${registry.url}/a`, cmd: "./bin/agent", args: box.agents[0].args };
  registry.offer("a", { binary: { "windows-x86_64": binary } });
  registry.offer("b", { npx: { package: "b" } });
  box.write("../out/npm.cmd", '@node -e "setInterval(function(){}, 1000)"\r\n');
  const core = box.core();
  await core.call("registry_list", { refresh: true });
  await core.call("registry_install", { id: "a" });
  expect((await box.tiller(["run", "--model", "acp:a", "hi"])).stdout).toBe("You said: hi\n");

  const cancelled = expect(core.call("registry_install", { id: "b" })).rejects.toThrow("Cancelled.");
  await expect.poll(() => sleepers(box)).toHaveLength(1);
  await core.call("registry_cancel", { id: "b" });
  await cancelled;
  await expect.poll(() => sleepers(box)).toEqual([]);
  await core.disconnect();
});
