import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { start } from "../support/core.js";
import { commitFiles, git } from "../support/git.js";

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

async function inWorktree(folder = "") {
  const { box, core } = await start();
  commitFiles(box, { "a.txt": LINES, "gone.txt": "x\n", "pic.bin": "\0a", "app/b.txt": "b\n", ".gitignore": ".env\n" });
  const thread = await core.newThread("acp:mock", join(box.ws, folder));
  await thread.open();
  await thread.call("worktree_create");
  const { cwd, branch } = (await thread.state()).summary;
  const preview = () => thread.call("worktree_preview");
  const apply = async () => thread.call("worktree_apply", { to: (await preview()).to });
  const edit = (path, content, options) => box.write(join(cwd, path), content, options);
  return { box, core, thread, cwd, branch, preview, apply, edit };
}

test("the agent works in the worktree, whose changes merge with the user's and touch no branch or index", async () => {
  const { box, core, thread, cwd, branch, preview, apply, edit } = await inWorktree();
  await thread.turn("hello");
  expect(box.sent("session/new").at(-1).cwd).toBe(cwd);
  expect(git(box, cwd, "branch", "--show-current").trim()).toBe(branch);
  expect((await core.call("projects_list")).map((project) => project.path)).toEqual([box.ws]);

  edit("a.txt", LINES.replace("1", "one"));
  git(box, cwd, "commit", "--all", "--message", "By the agent");
  edit("new dir/é.sh", "#!/bin/sh\n", { mode: 0o755 });
  fs.rmSync(join(cwd, "gone.txt"));
  box.write("a.txt", LINES.replace("9", "nine"));
  const { from, to, files } = await preview();
  expect(files.map(({ path, change }) => `${change} ${path}`)).toEqual([
    "changed a.txt",
    "deleted gone.txt",
    "added new dir/é.sh",
  ]);
  expect(await thread.call("worktree_diff", { from, to, path: "a.txt" })).toMatchObject({ added: 1, removed: 1 });
  expect(box.read("gone.txt")).toBe("x\n");

  await apply();
  expect([box.read("a.txt"), box.read("gone.txt")]).toEqual([LINES.replace("1", "one").replace("9", "nine"), null]);
  expect(fs.statSync(box.path("new dir/é.sh")).mode & 0o100).toBeTruthy();
  expect(git(box, box.ws, "diff", "--cached") + git(box, box.ws, "log", "--format=%s")).toBe("First\n");

  edit("a.txt", LINES.replace("1", "uno"));
  expect((await preview()).files).toEqual([{ path: "a.txt", change: "changed", conflict: false }]);
  await apply();
  await thread.call("worktree_remove");
  expect(fs.existsSync(cwd)).toBe(false);
  expect(git(box, box.ws, "log", "-1", "--format=%s", branch)).toBe("By the agent\n");
  await thread.turn("again");
  expect((await thread.state()).summary).toMatchObject({ cwd: box.ws, branch: null });
  expect([...box.sent("session/new"), ...box.sent("session/resume"), ...box.sent("session/load")].at(-1).cwd).toBe(
    box.ws,
  );
});

test("conflicts are named before and marked after, and what cannot be merged still counts as unmerged", async () => {
  const { box, thread, preview, apply, edit } = await inWorktree();
  edit("a.txt", LINES.replace("5", "theirs")).write("a.txt", LINES.replace("5", "mine"));
  edit("pic.bin", "\0theirs").write("pic.bin", "\0mine");
  expect((await preview()).files).toEqual([
    { path: "a.txt", change: "changed", conflict: true },
    { path: "pic.bin", change: "leftBehind", conflict: true },
  ]);
  await apply();
  expect(box.read("a.txt")).toMatch(/<{7} .*project\nmine\n={7}\ntheirs\n>{7} .*worktree\n/);
  expect(box.read("pic.bin")).toBe("\0mine");
  await expect(thread.call("worktree_remove")).rejects.toThrow("changes that the project lacks");
});

test("nothing is applied that the preview did not show, and nothing is overwritten or dropped unasked", async () => {
  const { box, thread, cwd, branch, preview, apply, edit } = await inWorktree();
  edit("new.txt", "first\n");
  const { to } = await preview();
  edit("new.txt", "second\n");
  await expect(thread.call("worktree_apply", { to })).rejects.toThrow("changed since the preview");

  edit(".gitignore", "");
  edit(".env", "theirs").write(".env", "mine");
  await expect(apply()).rejects.toThrow("ignored file .env");
  expect([box.read(".env"), box.read("new.txt")]).toEqual(["mine", null]);

  await expect(thread.call("worktree_remove")).rejects.toThrow("changes that the project lacks");
  expect(box.read(join(cwd, "new.txt"))).toBe("second\n");
  await thread.call("worktree_remove", { discard: true });
  expect(git(box, box.ws, "for-each-ref")).not.toContain(branch);
});

test("a project deep in its repository gets the same folder in the worktree", async () => {
  const { box, cwd, apply, edit } = await inWorktree("app");
  expect(box.read(join(cwd, "b.txt"))).toBe("b\n");
  edit("b.txt", "changed\n");
  await apply();
  expect(box.read("app/b.txt")).toBe("changed\n");
});

test("a worktree follows its project to a new folder, and can be removed after its own was deleted", async () => {
  const { box, core, thread, cwd, apply, edit } = await inWorktree();
  const moved = join(box.root, "moved");
  fs.renameSync(box.ws, moved);
  await core.call("project_move", { path: box.ws, to: moved });
  edit("a.txt", "new\n");
  await apply();
  expect(box.read(join(moved, "a.txt"))).toBe("new\n");
  fs.rmSync(cwd, { recursive: true });
  await thread.call("worktree_remove");
  expect((await thread.state()).summary.cwd).toBe(moved);
});

test("a worktree needs a commit and a new thread", async () => {
  const { box, thread } = await start();
  await expect(thread.call("worktree_create")).rejects.toThrow("needs a git repository with a commit");
  commitFiles(box, { a: "" });
  await thread.turn("hello");
  await expect(thread.call("worktree_create")).rejects.toThrow("Only a new thread");
});

test("a branch name that git would refuse or mistake is refused with the reason", async () => {
  const { box, thread } = await start();
  commitFiles(box, { a: "" });
  for (const line of ["branch taken", "branch team/x", "tag v1", "remote add fork ."])
    git(box, box.ws, ...line.split(" "));
  for (const [branch, why] of [
    ["taken/x", "beside the branch taken"],
    ["team", "beside the branch team/x"],
    ["HEAD", "does not allow"],
    ["origin/main", "remote branch"],
    ["fork/main", "remote branch"],
    ["v1", "a tag called v1"],
  ]) {
    await expect(thread.call("worktree_create", { start: { branch } })).rejects.toThrow(why);
  }
});
