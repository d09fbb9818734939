// An approval covers what its card showed, and nothing that rides along.

import * as fs from "node:fs";
import { expect, test } from "vitest";
import { start } from "../support/core.js";

const rule = (effect, kind, pattern) => ({ rule: { effect, kind, pattern, project: null } });
const run = (box, approve) => box.tiller(["run", "--model", "acp:mock", "--approve", approve, "go"]);

const askThenRun = async ({ ask, run, say, input, command, more, out }) => {
  await ask({ kind: "execute", rawInput: { command: "touch ran", ...input } });
  const { error } = await run(command, JSON.parse(JSON.stringify(more).replaceAll("OUT", out)));
  say(error ? "refused" : "ran");
};

const OTHERWISE = [
  ["with another PATH", "touch ran", { env: [{ name: "PATH", value: "OUT:/usr/bin" }] }],
  ["outside the project", "touch ran", { cwd: "OUT" }],
  ["through a shell of the agent's own", "./bash", { args: ["-c", "touch ran"] }],
];

test.each([...OTHERWISE, ["in another folder of the project", "touch ran", { cwd: "sub" }]])(
  "an approved command asks again to run %s",
  async (_, command, more) => {
    const { box, thread } = await start({ turns: { go: askThenRun }, values: { command, more } });
    box.write("sub/a", "");
    await thread.send("go");
    const first = await thread.decide("allow_once");
    await thread.until((state) => state.decisions.some(({ id }) => id !== first.id));
    await thread.decide("reject_once");
    expect(await thread.reply()).toBe("refused");
  },
);

test.each(OTHERWISE)("a rule does not let its command run %s", async (_, command, more) => {
  const { box, core } = await start({ turns: { go: askThenRun }, values: { command, more } });
  await core.call("rule_add", rule("allow", "command", "touch"));
  expect((await run(box, "none")).stdout).toBe("refused\n");
});

test("a command whose question names its folder runs there with no second question", async () => {
  const values = { input: { cwd: "sub" }, command: "touch ran", more: { cwd: "sub" } };
  const { box, thread } = await start({ turns: { go: askThenRun }, values });
  box.write("sub/a", "");
  await thread.send("go");
  expect((await thread.decide("allow_once")).warning).toBe(`It runs in ${box.path("sub")}.`);
  expect([await thread.reply(), box.read("sub/ran")]).toEqual(["ran", ""]);
});

test("a line is run by the shell, though a file has its name", async () => {
  const { box } = await start({ turns: { go: ({ run }) => run("touch ./ran") } });
  box.write("touch ./ran", "#!/bin/sh\n: > other\n", { mode: 0o755 });
  await run(box, "all");
  expect([box.read("ran"), box.read("other")]).toEqual(["", null]);
});

const commandWithDiff = async ({ ask, write, say, ws, path }) => {
  const content = [{ type: "diff", path: `${ws}/${path}`, oldText: null, newText: "new\n" }];
  say(await ask({ kind: "execute", rawInput: { command: "ls" }, content }));
  await write(`${ws}/${path}`, "new\n");
};

test.each([
  ["a deny rule", "locked", "all", rule("deny", "edit", "locked")],
  ["the project's edge", "../out/x", "all", rule("allow", "command", "ls")],
  ["the user, by a rule for the command", "a", "none", rule("allow", "command", "ls")],
])("a diff that comes with a command does not get past %s", async (_, path, approve, added) => {
  const { box, core } = await start({ turns: { go: commandWithDiff }, values: { path } });
  await core.call("rule_add", added);
  expect([(await run(box, approve)).stdout, box.read(path)]).toEqual(["n\n", null]);
});

test("a question about a command with a diff names both", async () => {
  const { box, thread } = await start({ turns: { go: commandWithDiff }, values: { path: "a" } });
  await thread.send("go");
  expect((await thread.decide("allow_once")).title).toBe("Wants to run a command and change a");
  await thread.ended();
  expect(box.read("a")).toBe("new\n");
});

const PROTECTED = [".git/config", "sub/.git/hooks/pre-commit", ".mcp.json", ".claude/settings.json", "linked/x"];
const writeEach = async ({ ask, write, say, ws, paths }) => {
  for (const [index, path] of paths.entries()) {
    const content = [{ type: "diff", path: `${ws}/${path}`, oldText: null, newText: "asked\n" }];
    say(await ask({ toolCallId: `t${index}`, kind: "edit", content }));
    await write(`${ws}/${path}`, "written\n");
  }
};

test.each([
  ["--approve edits", "edits", {}, "nnnnny", null],
  ["the direct policy", "none", { writePolicy: "direct" }, "nnnnny", null],
  ["--approve all", "all", {}, "yyyyyy", "written\n"],
])("what %s does with protected paths", async (_, approve, settings, answers, content) => {
  const values = { paths: [...PROTECTED, ".gitignore"] };
  const { box } = await start({ turns: { go: writeEach }, values, settings });
  fs.symlinkSync("linked", box.path(".tiller"));
  expect((await run(box, approve)).stdout.replaceAll("\n", "")).toBe(answers);
  expect(values.paths.map((path) => box.read(path))).toEqual([...PROTECTED.map(() => content), "written\n"]);
});

test("a question about a protected path says why, and offers nothing that would not cover it", async () => {
  const { thread } = await start({ turns: { go: ({ write, ws }) => write(`${ws}/.git/config`, "x") } });
  await thread.send("go");
  const decision = await thread.decision();
  expect(decision).toMatchObject({ protected: expect.stringContaining(".git is version-control data"), rule: null });
  expect(decision.options.map((option) => option.kind)).toEqual(["allow_once", "reject_once"]);
});

const LONG = "git status --short --branch --untracked-files=all --ignored && git push --force origin main";
const summarised = async ({ tool, ask, say, long, hasArguments }) => {
  const text = { type: "content", content: { type: "text", text: JSON.stringify({ command: long }) } };
  const call = { title: `${long.slice(0, 47)}...`, content: hasArguments ? [text] : [] };
  tool({ kind: "execute", status: "in_progress", ...call });
  say(await ask(call));
};

test.each([
  [true, "all", rule("deny", "command", "git push")],
  [false, "all", rule("deny", "command", "git push")],
  [true, "none", rule("allow", "command", "git status")],
  [false, "none", rule("allow", "command", "git status")],
])("a summary hides nothing from the rules (arguments: %s, --approve %s)", async (hasArguments, approve, added) => {
  const { box, core } = await start({ turns: { go: summarised }, values: { long: LONG, hasArguments } });
  await core.call("rule_add", added);
  expect((await run(box, approve)).stdout).toBe("n\n");
});

test("a card shows the whole command behind a summary, or says that it cannot", async () => {
  const whole = await start({ turns: { go: summarised }, values: { long: LONG, hasArguments: true } });
  await whole.thread.send("go");
  await whole.thread.decision();
  expect((await whole.thread.entries("tool"))[0].command).toBe(LONG);

  const cut = await start({ turns: { go: summarised }, values: { long: LONG, hasArguments: false } });
  await cut.thread.send("go");
  expect(await cut.thread.decision()).toMatchObject({ warning: expect.stringContaining("whole command"), rule: null });
});
