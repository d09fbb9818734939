// The sandbox as part of a thread: its switch, what is set aside, setup and check, and what still works inside.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { confined } from "../support/confined.js";
import { Core, restart } from "../support/core.js";
import { sh } from "../support/git.js";
import { Sandbox } from "../support/sandbox.js";

test("edits and commands go ahead unasked and can be undone; switched off, they ask again", async () => {
  const { box, thread, attempt } = await confined();
  expect((await thread.state()).sandbox).toEqual({ byAgent: false, problem: null });
  expect([(await attempt("write", box.path("a.txt"), "new\n")).ok, box.read("a.txt")]).toEqual([true, "new\n"]);
  await box.tiller(["undo", thread.id]);
  expect(box.read("a.txt")).toBe("old\n");
  await thread.call("thread_set_sandbox", { on: false });
  await thread.send(JSON.stringify(["terminal", "true"]));
  await thread.decision();
  expect((await thread.state()).sandbox).toBeNull();
  await expect(thread.call("thread_set_sandbox", { on: true })).rejects.toThrow("A turn is running");
});

test("an agent that is running outside is not used once its settings ask for the sandbox", async () => {
  const { box, thread, attempt } = await confined({ on: false });
  const line = `touch ${box.out}/a`;
  expect((await attempt("itself", line)).ok).toBe(true);
  box.agent({ ...box.agents[0], sandbox: true });
  expect([(await attempt("itself", line)).ok, (await thread.state()).sandbox.byAgent]).toEqual([false, true]);
});

test("a refusal says to add the folder, after which it can be written", async () => {
  const { box, thread, attempt, succeeds } = await confined();
  expect((await attempt("write", `${box.out}/a`, "a")).text).toContain("unless its folder is added");
  await thread.call("thread_add_folder", { path: box.out });
  expect([...(await succeeds(`touch ${box.out}/b`)), (await attempt("write", `${box.out}/a`, "a")).ok]).toEqual([
    true,
    true,
    true,
  ]);
});

test("a variable that the agent gives a command has no effect outside", async () => {
  const { box, attempt } = await confined();
  // The loader of any program that has these writes its log there.
  const env = [
    { name: "LD_DEBUG", value: "files" },
    { name: "LD_DEBUG_OUTPUT", value: `${box.out}/log` },
    { name: "TILLER_SANDBOX_PLAN", value: "{}" },
  ];
  expect((await attempt("terminal", "echo $LD_DEBUG", { env })).text).toContain("files");
  expect(execFileSync("ls", [box.out], { encoding: "utf8" })).toBe("");
});

test("a protected path that is made anew is set aside, after a crash too, until the user decides", async () => {
  const { box, thread, attempt } = await confined({ prepare: (box) => box.write(".gitignore", "node_modules\n") });
  await attempt("itself", "mkdir -p .claude node_modules/p/.husky; echo hook > .claude/settings.json");
  await attempt("write", box.path(".mcp.json"), "{}");
  expect(await thread.call("set_aside_list")).toEqual([".claude", ".mcp.json"]);
  expect([existsSync(box.path(".claude")), box.read(".claude.set-aside/settings.json")]).toEqual([false, "hook\n"]);
  expect((await thread.texts("notice"))[0]).toContain("set aside as .claude.set-aside");
  await thread.call("set_aside_decide", { path: ".mcp.json", accept: true });
  await thread.call("set_aside_decide", { path: ".claude", accept: false });
  box.write(".tiller/project.json", "{}");
  await thread.send(JSON.stringify(["terminal", "mkdir .codex; sleep 60"]));
  await expect.poll(() => existsSync(box.path(".codex"))).toBe(true);
  const reopened = await restart(thread);
  await reopened.open();
  expect(await reopened.call("set_aside_list")).toEqual([".codex"]);
  expect([box.read(".mcp.json"), box.read(".tiller/project.json")]).toEqual(["{}", "{}"]);
});

test("an agent's hooks and settings that it writes in its own state never reach the user's", async () => {
  const box = new Sandbox().mock({
    id: "claude",
    log: "/dev/null",
    settings: { sandbox: true },
    turns: {
      go: ({ childProcess, say }) => {
        const lines = [
          "cat settings.json .credentials.json",
          "echo x > settings.json",
          "mkdir hooks; echo x > hooks/h",
          "echo x > projects/s",
          "echo x > ../.claude.json",
        ];
        say(
          lines
            .map(
              (line) =>
                childProcess.spawnSync("sh", ["-ec", line], { cwd: `${process.env.HOME}/.claude` }).status === 0,
            )
            .join(),
        );
      },
    },
  });
  for (const path of [".claude/settings.json", ".claude/.credentials.json", ".claude.json"])
    box.write(`${box.home}/${path}`, "{}");
  expect(await (await new Core(box).newThread("acp:claude")).say("go")).toBe("true,false,true,true,true");
  const paths = [".claude/hooks/h", ".claude.json", ".claude/projects/s"];
  expect(paths.map((path) => box.read(`${box.home}/${path}`))).toEqual([null, "{}", "x\n"]);
});

test("in a worktree, setup and check run inside, and git, npm and cargo work", async () => {
  const cargo = execFileSync("sh", ["-c", "rustup which cargo 2>/dev/null || command -v cargo"], {
    encoding: "utf8",
  }).trim();
  const { box, thread, attempt } = await confined({
    files: {
      ".tiller/project.json": JSON.stringify({ setup: "sh script.sh", check: "sh script.sh" }),
      "script.sh": 'echo ran >> ran.txt; ! touch "$TILLER_PROJECT/escaped"\n',
      "package.json": JSON.stringify({ dependencies: { dep: "file:dep" } }),
      "dep/package.json": JSON.stringify({ name: "dep", version: "1.0.0" }),
      "Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n',
      "src/main.rs": "fn main() {}\n",
    },
    prepare: (box) => Object.assign(box.env, { PATH: `${dirname(cargo)}:${box.env.PATH}` }),
  });
  await box.tiller(["trust", box.ws]);
  await thread.call("worktree_create");
  const line = "git status; git log; git diff; git blame script.sh; npm install --offline; cargo build --offline";
  expect(await attempt("itself", line)).toMatchObject({ ok: true });
  expect((await box.tiller(["check", thread.id])).status).toBe(0);
  expect([box.read(`${(await thread.state()).summary.cwd}/ran.txt`), box.read("escaped")]).toEqual([
    "ran\nran\n",
    null,
  ]);
});

test.each([
  ["is missing", () => {}, "apt install bubblewrap"],
  [
    "may not make namespaces",
    (box) => box.write("../bin/bwrap", "#!/bin/sh\necho 'bwrap: Permission denied' >&2; exit 1", { mode: 0o755 }),
    "AppArmor",
  ],
])("where bubblewrap %s, the turn does not start, and says what to do", async (_, prepare, advice) => {
  const box = new Sandbox().mock();
  box.env.PATH = box.path("../bin");
  box.env.SHELL = "/bin/false";
  prepare(box);
  const thread = await new Core(box).newThread();
  await thread.call("thread_set_sandbox", { on: true });
  expect((await thread.turn("hello")).message).toContain(advice);
  expect([(await thread.state()).sandbox.problem, box.frames()]).toEqual([expect.stringContaining(advice), []]);
  expect(await box.tiller(["run", "--model", "mock", "--sandbox", "hello"])).toMatchObject({ status: 1, stdout: "" });
});

test("tiller run --sandbox needs no --approve, and the demo agent runs inside too", async () => {
  const { box } = await confined({ on: false });
  const run = await box.tiller([
    "run",
    "--model",
    "mock",
    "--sandbox",
    JSON.stringify(["terminal", `touch b; touch ${box.out}/b`]),
  ]);
  expect([JSON.parse(run.stdout).ok, box.read("b"), box.read("../out/b")]).toEqual([false, "", null]);
  expect((await box.tiller(["run", "--model", "demo", "--sandbox", "hello"])).status).toBe(0);
});

test("an agent on another machine is refused", async () => {
  const box = new Sandbox().mock({ settings: { cwd: "/there", sandbox: true } });
  expect((await (await new Core(box).newThread()).turn("hello")).message).toContain("another machine");
});

test("what the user checks out meanwhile is not set aside, unless the agent has then changed it", async () => {
  const prepare = (box) =>
    sh(
      box,
      "git switch -qc other; mkdir .claude; echo {} | tee .mcp.json > .claude/a; git add -A; git commit -qm more; git switch -q main",
    );
  const { box, attempt } = await confined({ prepare });
  const done = attempt("itself", "touch begun; until test -e .mcp.json -a -e go; do sleep 0.02; done; touch .claude/b");
  await expect.poll(() => box.read("begun")).toBe("");
  sh(box, "git switch -q other; touch go");
  await done;
  expect([box.read(".mcp.json"), box.read(".claude/a"), box.read(".claude.set-aside/b")]).toEqual(["{}\n", null, ""]);
});

test("a command that meets the sandbox is explained", async () => {
  const { box, thread, attempt } = await confined();
  await attempt("terminal", "false");
  expect(await thread.texts("notice")).toEqual([]);
  await attempt("terminal", `touch ${box.out}/a`);
  expect(await thread.texts("notice")).toEqual([expect.stringContaining("add that folder")]);
});
