// Branching a thread at its end.

import { expect, test } from "vitest";
import { Core, restart, start } from "../support/core.js";
import { commitFiles, configureGit, sh } from "../support/git.js";
import { Sandbox } from "../support/sandbox.js";
import { commandsOf } from "../support/undo.js";
import { inWorktree } from "../support/worktree.js";

const capabilities = { sessionCapabilities: { resume: {}, fork: {} } };
const fork = async (thread, more) => thread.core.thread((await thread.call("thread_fork", more)).id);

test("the agent copies its session there and then, and the fork goes on in the copy with no digest", async () => {
  const { box, thread } = await start({ capabilities, methods: { "session/fork": () => ({ sessionId: "copy" }) } });
  await thread.turn("one");
  expect(await thread.call("thread_fork_preview")).toMatchObject({ keepsMemory: true, canHaveWorktree: false });
  const made = await fork(thread);
  const [{ sessionId }] = box.sent("session/prompt");
  expect(box.sent("session/fork")).toEqual([{ sessionId, cwd: box.ws, mcpServers: [] }]);
  await thread.turn("only in the original");
  const reopened = await restart(made);
  await reopened.turn("two");
  expect(box.sent("session/prompt").at(-1)).toEqual({ sessionId: "copy", prompt: [{ type: "text", text: "two" }] });
  expect(await reopened.texts("user")).toEqual(["one", "two"]);
  expect(await reopened.texts("notice")).toEqual(["Forked here. The agent remembers all of the above."]);
});

test.each([
  ["cannot fork", {}, false, "cannot copy its memory"],
  ["fails to", { capabilities }, true, "could not be copied"],
])("an agent that %s gets a digest, and the fork says so", async (_, script, keepsMemory, words) => {
  const { box, thread } = await start(script);
  await thread.turn("one");
  expect(await thread.call("thread_fork_preview")).toMatchObject({ keepsMemory });
  const made = await fork(thread);
  await made.turn("two");
  expect(box.prompts().at(-1)).toEqual([expect.stringContaining("User: one"), "two"]);
  expect((await made.texts("notice"))[0]).toContain(words);
});

test("it is refused during a turn, and for a worktree outside git, and leaves no thread behind", async () => {
  const { box, core, thread } = await start({ turns: { wait: ({ signal }) => signal("end") } });
  await thread.send("wait");
  await expect(fork(thread)).rejects.toThrow("A turn is running");
  box.signal("end");
  await thread.ended();
  await expect(fork(thread, { worktree: true })).rejects.toThrow("git repository");
  expect(await core.call("threads_list")).toHaveLength(1);
});

test("a fork of a worktree has its commits and changes, cannot undo them there, and brings all of it back", async () => {
  const { box, thread, run, cwd } = await inWorktree({ a: "a\n", gone: "x\n" });
  await run("echo b > b && git add b && git commit -qm b", "echo more >> a; rm gone; echo c > c");
  const made = await fork(thread, { worktree: true });
  const { summary } = (await made.open()).state;
  expect([summary.project, summary.cwd === cwd]).toEqual([box.ws, false]);
  expect(sh(box, "cat a b c; ls", summary.cwd)).toBe("a\nmore\nb\nc\na\nb\nc");
  const inFork = commandsOf(box, made);
  expect(await inFork.listed()).toEqual([]);
  await inFork.run("echo d > d");
  expect(box.prompts().at(-1).join()).toContain(`The working folder is now ${summary.cwd}`);
  expect([await inFork.listed(), box.read(`${cwd}/d`)]).toEqual([["d"], null]);
  await made.call("worktree_apply", { to: (await made.call("worktree_preview")).to });
  expect(sh(box, "ls")).toBe("a\nb\nc\nd");
});

test("a session that is tied to its folder is neither forked into a worktree nor restored after one is gone", async () => {
  const box = new Sandbox().mock({ id: "opencode", capabilities });
  const thread = await new Core(box).newThread("acp:opencode");
  configureGit(box);
  commitFiles(box, { a: "a\n" });
  await thread.turn("one");
  expect(await thread.call("thread_fork_preview")).toMatchObject({ keepsMemory: true, keepsMemoryInWorktree: false });
  const made = await fork(thread, { worktree: true });
  await made.turn("two");
  await made.call("worktree_remove");
  await made.turn("three");
  expect([box.sent("session/fork"), box.sent("session/resume")]).toEqual([[], []]);
  expect(box.prompts().at(-1)[0]).toContain("User: two");
});
