import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { start } from "../support/core.js";
import { commitFiles, sh } from "../support/git.js";
import { Sandbox } from "../support/sandbox.js";
import { undoing } from "../support/undo.js";

const FILE = ".tiller/project.json";
const IN_WORKTREE = ["run", "--model", "acp:mock", "--worktree"];
const GATED = 'echo waiting; until [ -e "$TILLER_PROJECT/../out/go" ]; do sleep 0.02; done; echo made > made';

function project(files) {
  const box = new Sandbox().mock();
  commitFiles(box, { a: "", ...files });
  async function run(...flags) {
    const done = await box.tiller([...IN_WORKTREE, ...flags, "hello"]);
    return { ...done, cwd: (await box.json(["threads"]))[0]?.cwd };
  }
  return { box, run };
}

/** A thread whose worktree's setup runs until the file `go` exists. */
async function settingUp() {
  const world = await undoing();
  commitFiles(world.box, { [FILE]: JSON.stringify({ setup: GATED }) });
  await world.box.tiller(["trust", world.box.ws]);
  await world.thread.call("worktree_create");
  expect(await world.thread.call("setup_read", { from: 0 })).toMatchObject({
    text: expect.stringContaining("waiting"),
  });
  return { ...world, cwd: (await world.thread.open()).state.summary.cwd };
}

describe("the setup", () => {
  test("runs only while the file is as it was trusted, and its output is shown", async () => {
    const setup = 'printf "\\033[1m50%%\\r100%%\\033[0m\\n"; cat; echo "$TILLER_PROJECT" > made';
    const { box, run } = project({ [FILE]: JSON.stringify({ setup }) });
    const untrusted = await run();
    expect([untrusted.status, untrusted.stderr]).toEqual([0, expect.stringContaining("tiller trust")]);
    expect(fs.existsSync(join(untrusted.cwd, "made"))).toBe(false);

    expect(await box.json(["trust", box.ws])).toEqual([{ file: FILE, name: "setup", runs: setup }]);
    const trusted = await run();
    expect(trusted.stderr).toMatch(/\n100%\ntiller: The worktree is set up/);
    expect([box.read(join(trusted.cwd, "made")), fs.existsSync(box.path("made"))]).toEqual([`${box.ws}\n`, false]);

    box.write(FILE, JSON.stringify({ setup: "touch made" }));
    expect(fs.existsSync(join((await run()).cwd, "made"))).toBe(false);
  });

  test("that fails says so with its output, and the turn goes ahead", async () => {
    const { box, run } = project({
      [FILE]: '\ufeff{\r\n  // install\r\n  "Setup": "echo no such package; exit 3",\r\n}',
    });
    await box.tiller(["trust", box.ws]);
    expect((await run()).status).toBe(0);
    const entries = await box.json(["show", (await box.json(["threads"]))[0].id]);
    expect(entries.slice(0, 2)).toMatchObject([
      { kind: "notice", level: "error", text: expect.stringContaining("exit status 3"), detail: "no such package\n" },
      { kind: "user" },
    ]);
    expect(box.prompts()).toHaveLength(1);
  });

  test.each([
    ['{ "setup": ["npm", "ci"] }', "takes text in quotes"],
    ['{ "setpu": "npm ci" }', '"setpu" is ignored'],
    ['{\n  "setup": "npm ci', "line 2"],
  ])("in the file %j is refused with the reason", async (text, why) => {
    const { box, run } = project({ [FILE]: text });
    expect(await box.tiller(["trust", box.ws])).toMatchObject({ status: 2, stderr: expect.stringContaining(why) });
    expect(await run()).toMatchObject({ status: 0, stderr: expect.stringContaining(why) });
  });

  test("is not trusted if it changed after it was shown", async () => {
    const { box, core, thread } = await start();
    commitFiles(box, { [FILE]: '{ "setup": "true" }' });
    await thread.call("worktree_create");
    const { digest } = (await thread.call("setup_status")).file;
    box.write(FILE, '{ "setup": "false" }');
    await expect(core.call("project_trust", { project: box.ws, digest })).rejects.toThrow("just changed");
    await expect(thread.call("setup_run")).rejects.toThrow("not trusted");
  });

  test("holds a prompt back, and what it writes is not the turn's", async () => {
    const { box, thread, cwd, listed } = await settingUp();
    await thread.send("hello");
    await expect.poll(() => box.sent("session/new")).toHaveLength(1);
    await expect(thread.call("setup_run")).rejects.toThrow("A turn is running");
    expect(box.prompts()).toEqual([]);
    box.signal("go");
    await thread.ended();
    expect([box.prompts().length, box.read(join(cwd, "made")), await listed()]).toEqual([1, "made\n", []]);
  });

  test.each(["setup_stop", "worktree_remove"])("is ended by %s, and the thread says so", async (command) => {
    const { box, thread } = await settingUp();
    await thread.call(command);
    expect((await thread.texts("notice"))[0]).toContain("stopped before it finished");
    expect((await thread.call("setup_status")).running).toBeNull();
    await expect.poll(() => box.processes().filter((each) => each.command.includes("echo waiting"))).toEqual([]);
  });
});

describe("a worktree has its project's", () => {
  const servers = (name) => JSON.stringify({ mcpServers: { [name]: { command: "true" } } });
  const forwarded = (box) =>
    box
      .sent("session/new")
      .at(-1)
      .mcpServers.map(({ name }) => name);

  test("trust in .mcp.json, for the same text only", async () => {
    const { box, run } = project({ ".mcp.json": servers("committed") });
    expect((await box.tiller(["trust", box.ws])).stdout).toMatch(/^\.mcp\.json +committed +true\n$/);
    await run();
    expect(forwarded(box)).toEqual(["committed"]);
    box.write(".mcp.json", servers("edited"));
    await box.tiller(["trust", box.ws]);
    await run();
    expect(forwarded(box)).toEqual([]);
    await run("--with-changes");
    expect(forwarded(box)).toEqual(["edited"]);
  });

  test("rules", async () => {
    const go = async ({ ask, say }) => say(await ask({ kind: "execute", rawInput: { command: "npm test" } }));
    const { box, core, thread } = await start({ turns: { go } });
    commitFiles(box, { a: "" });
    await core.call("rule_add", { rule: { effect: "allow", kind: "command", pattern: "npm test", project: box.ws } });
    await thread.call("worktree_create");
    expect(await thread.say("go")).toBe("y");
  });
});

test("tiller run takes the worktree's base and name, and only with --worktree", async () => {
  const { box, run } = project();
  sh(box, "git tag old; git rm -q a; git -c user.name=t -c user.email=t@localhost commit -qm second");
  const { cwd } = await run("--base", "old", "--branch", "fix/a");
  expect(sh(box, "git branch --show-current; ls", cwd)).toBe("fix/a\na");
  expect((await box.tiller(["run", "--model", "acp:mock", "--base", "old", "hello"])).status).toBe(2);
});
