import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitFiles, sh } from "../support/git.js";
import { LINES } from "../support/review.js";
import { filesIn, undoing } from "../support/undo.js";
import { inWorktree, WITH_SUBMODULE } from "../support/worktree.js";

const ENCRYPTED = `git-crypt init; echo 'private filter=git-crypt diff=git-crypt' > .gitattributes
  printf '${LINES}' > private; git add -A; git commit -qm private`;

test("the ignored files that .worktreeinclude names are copied with their modes, and no others", async () => {
  const wanted = { ".env": "1", "api/.env": "2", "certs/dev/site.pem": "3" };
  const lists = {
    ".gitignore": ".env*\ncerts/\nbuild/\n",
    ".worktreeinclude": "\ufeff.env*\r\n!.env.prod\r\ncerts/\r\ndraft\r\n",
  };
  const files = { ...lists, ...wanted, ".env.prod": "4", "build/x": "5" };
  const { cwd, there, incoming } = await inWorktree(files, { prepare: "chmod 600 .env; echo x > draft" });
  expect(Object.keys(filesIn(cwd)).sort()).toEqual(Object.keys({ ...lists, ...wanted }).sort());
  expect([there("stat -c %a .env"), await incoming()]).toEqual(["600", []]);
});

test("submodules are checked out at their pinned commits, with no need of their remotes", async () => {
  const prepare = `${WITH_SUBMODULE}; rm -rf ../out/lib`;
  const { thread, there, here, readThere } = await inWorktree({ a: "" }, { prepare });
  expect([readThere("vendor/lib/lib.c"), there("git status --porcelain")]).toEqual(["pinned\n", ""]);
  const origin = "git -C vendor/lib remote get-url origin";
  expect(there(origin)).toBe(here(origin));
  await thread.call("worktree_remove");
  expect(here("git status --porcelain; cat vendor/lib/lib.c")).toBe("pinned");
});

test.each([
  ["git-crypt", ENCRYPTED],
  [
    "Git LFS",
    `git lfs install --local; git lfs track private; printf '${LINES}' > private; git add -A; git commit -qm big`,
  ],
])("a file under %s is readable there, and merges as text", async (_, prepare) => {
  const { box, thread, there, here, readThere, apply } = await inWorktree({ a: "" }, { prepare });
  expect(readThere("private")).toBe(LINES);
  there("sed -i s/one/theirs/ private");
  here("sed -i s/nine/mine/ private");
  await apply();
  await thread.call("worktree_remove");
  expect(box.read("private")).toBe(LINES.replace("one", "theirs").replace("nine", "mine"));
});

test("a failed try leaves no branch, worktree or folder", async () => {
  const { box, thread } = await undoing();
  commitFiles(box, { a: "" });
  sh(box, `${ENCRYPTED}; rm -r .git/git-crypt`);
  const state = () => sh(box, "git for-each-ref; git worktree list");
  const before = state();
  await expect(thread.call("worktree_create", { start: { branch: "mine" } })).rejects.toThrow("git-crypt");
  expect([state(), fs.readdirSync(join(box.data, "worktrees"))]).toEqual([before, []]);
});

test("it starts from a chosen branch under a chosen name, and brings back only its own work", async () => {
  const prepare = "git switch -qc dev; echo dev > dev; git add dev; git commit -qm dev; git switch -q main";
  const start = { base: "dev", branch: "fix/login" };
  const { box, thread, branch, there, here, readThere, incoming } = await inWorktree({ a: LINES }, { prepare, start });
  expect([branch, readThere("dev")]).toEqual(["fix/login", "dev\n"]);
  expect(await thread.call("worktree_branches")).toMatchObject({
    current: "main",
    all: expect.arrayContaining(["dev"]),
  });
  here("sed -i s/one/1/ a; git commit -qam edit");
  there("git merge -q --no-edit main; sed -i s/^1/uno/ a");
  expect(await incoming()).toEqual(["changed a"]);

  there("git branch -m better");
  await thread.call("worktree_follow_branch");
  await thread.until((state) => state.summary.branch === "better");
  there("git branch -m best");
  expect((await thread.open()).state.summary.branch).toBe("best");
  there("git switch -qc other");
  expect(await box.json(["threads"])).toMatchObject([{ branch: "other" }]);
});

test.each([
  [{ base: "nowhere" }, "no branch or commit called nowhere"],
  [{ base: "--help" }, "no branch or commit"],
  [{ branch: "main" }, "main already"],
  [{ branch: "a b" }, "does not allow"],
  [{ branch: "-f" }, "does not allow"],
  [{ base: "HEAD~1", withChanges: true }, "only come along"],
])("the start %j is refused", async (start, why) => {
  const { box, thread } = await undoing();
  commitFiles(box, { a: "" });
  sh(box, "git commit -q --allow-empty -m second");
  await expect(thread.call("worktree_create", { start })).rejects.toThrow(why);
  expect(sh(box, "git branch")).toBe("* main");
});

test("it can start from the uncommitted changes, which are then neither side's own", async () => {
  const prepare = "sed -i s/one/mine/ a; rm gone; echo new > new; git add new; echo draft > draft";
  const world = await inWorktree({ a: LINES, gone: "x" }, { prepare, start: { withChanges: true } });
  const { box, cwd, there, here, incoming, apply } = world;
  expect([filesIn(cwd), await incoming()]).toEqual([filesIn(box.ws), []]);
  there("sed -i s/mine/agent/ a");
  here("echo again > draft");
  await apply();
  expect(filesIn(box.ws)).toEqual({ a: LINES.replace("one", "agent"), new: "new\n", draft: "again\n" });
});
