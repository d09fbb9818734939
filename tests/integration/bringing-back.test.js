import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { restart } from "../support/core.js";
import { sh } from "../support/git.js";
import { LINES } from "../support/review.js";
import { commandsOf, filesIn } from "../support/undo.js";
import { inWorktree, WITH_SUBMODULE } from "../support/worktree.js";

describe("bringing changes back", () => {
  test("is an entry that can be undone, also where it wrote conflict markers, and is no change of the thread's", async () => {
    const { box, thread, there, here, apply, incoming, undoRestore, listed } = await inWorktree({
      a: LINES,
      "d/gone": "x",
    });
    there("sed -i s/one/theirs/ a; rm -r d; echo new > new");
    here("sed -i s/one/mine/ a");
    const before = filesIn(box.ws);
    const offered = await incoming();
    await apply();
    expect(await thread.texts("restore")).toEqual([
      "You brought 3 files back to the project. Conflicts to resolve: a.",
    ]);
    expect([await incoming(), await listed(), fs.existsSync(box.path("d"))]).toEqual([[], [], false]);
    await undoRestore();
    expect([filesIn(box.ws), await incoming()]).toEqual([before, offered]);
  });

  test("is not the work of an agent whose turn runs in the project meanwhile", async () => {
    const { box, core, there, apply } = await inWorktree({ a: LINES, b: LINES });
    there("sed -i s/one/theirs/ a b; echo new > new");
    const other = commandsOf(box, await core.newThread());
    const turn = other.script(
      "touch ../out/begun; until [ -e ../out/go ]; do sleep 0.02; done; sed -i s/nine/agent/ b",
    );
    await expect.poll(() => box.read("../out/begun")).toBe("");
    await apply();
    const brought = filesIn(box.ws);
    box.signal("go");
    await turn;
    expect(await other.listed()).toEqual(["b"]);
    await other.undo();
    expect(filesIn(box.ws)).toEqual(brought);
  });

  test("takes only the chosen files, and later ones without false conflicts", async () => {
    const { box, thread, there, here, apply, incoming } = await inWorktree({ a: LINES, b: LINES, pic: "\0a" });
    there("sed -i s/one/1/ a b; printf '\\0b' > pic");
    here("printf '\\0c' > pic");
    await expect(apply(["pic"])).rejects.toThrow("not among the files");
    await apply(["a"]);
    expect(box.read("b")).toBe(LINES);
    expect(await thread.texts("restore")).toEqual(["You brought a back to the project. Left in the worktree: pic."]);
    there("sed -i s/^1/uno/ a");
    expect(await incoming()).toEqual(["leftBehind pic!", "changed a", "changed b"]);
    await apply();
    there("git checkout a");
    await apply();
    expect(box.read("a")).toBe(LINES);
  });

  test.each([
    ["the project merged the worktree's branch", "there", "here"],
    ["the worktree merged the project's branch", "here", "there"],
  ])("finds no conflict after %s", async (_, first, second) => {
    const world = await inWorktree({ a: LINES });
    const { box, branch, there, apply, incoming } = world;
    world[first]("sed -i s/one/1/ a; git commit -qam edit");
    world[second](`git merge -q ${first === "there" ? branch : "main"}`);
    there("sed -i s/^1/uno/ a");
    expect(await incoming()).toEqual(["changed a"]);
    await apply();
    expect(box.read("a")).toBe(LINES.replace("one", "uno"));
  });

  test("follows a rename on either side", async () => {
    const { box, there, here, apply } = await inWorktree({ a: LINES, b: LINES.toUpperCase() });
    there("mv a a2; sed -i s/ONE/theirs/ b");
    here("mv b b2; sed -i s/one/mine/ a");
    await apply();
    expect(filesIn(box.ws)).toEqual({
      a2: LINES.replace("one", "mine"),
      b2: LINES.toUpperCase().replace("ONE", "theirs"),
    });
  });

  test.each([
    ["squashed", (branch) => `git merge -q --squash ${branch}; git commit -qm squashed`],
    ["squashed without a commit", (branch) => `git merge -q --squash ${branch}`],
    ["cherry-picked", (branch) => `git cherry-pick ${branch}`],
  ])("finds no conflict after the project %s the worktree's branch", async (_, take) => {
    const { box, branch, there, here, apply, incoming } = await inWorktree({ a: LINES });
    there("sed -i s/one/1/ a; git commit -qam edit");
    here(`sed -i s/nine/mine/ a; git commit -qam mine; ${take(branch)}`);
    there("sed -i s/^1/uno/ a");
    expect(await incoming()).toEqual(["changed a"]);
    await apply();
    expect(box.read("a")).toBe(LINES.replace("one", "uno").replace("nine", "mine"));
  });

  describe.each([
    ["that the user has edited", LINES.replace("one", "mine")],
    ["that is as it was", LINES],
  ])("of a renamed file %s", (_, mine) => {
    async function renamed() {
      const world = await inWorktree({ a: LINES });
      world.there("git mv a c");
      world.box.write("a", mine);
      return world;
    }

    test("refuses to take only the deletion, and takes it after the new name", async () => {
      const { box, apply, incoming } = await renamed();
      await expect(apply(["a"])).rejects.toThrow("a was renamed to c");
      await apply(["c"]);
      expect([filesIn(box.ws), await incoming()]).toEqual([{ a: mine, c: mine }, ["deleted a"]]);
      await apply();
      expect(filesIn(box.ws)).toEqual({ c: mine });
    });

    test("keeps the old name if the new one is blocked", async () => {
      const { box, apply, preview } = await renamed();
      box.write("c/k", "k");
      expect((await preview()).reasons.a).toContain("renamed to c");
      await apply();
      expect(filesIn(box.ws)).toEqual({ a: mine, "c/k": "k" });
    });

    test("is undone as one", async () => {
      const { box, apply, undoRestore } = await renamed();
      await apply();
      await undoRestore();
      expect(filesIn(box.ws)).toEqual({ a: mine });
    });
  });

  test("turns a file into a folder that holds it", async () => {
    const { box, there, apply } = await inWorktree({ a: LINES });
    there("mv a x; mkdir a; mv x a/index");
    await apply();
    expect(filesIn(box.ws)).toEqual({ "a/index": LINES });
  });

  test.each(["ln -s /tmp data", "echo x > data"])("never replaces an ignored folder (%s)", async (line) => {
    const { box, there, preview, apply } = await inWorktree({ ".gitignore": "data/\n", "data/db": "only\n" });
    there(line);
    expect((await preview()).reasons).toEqual({ data: "data is a folder with other files in it." });
    await apply();
    expect(box.read("data/db")).toBe("only\n");
  });

  test("keeps a private file private, and takes over the executable bit", async () => {
    const { there, here, apply } = await inWorktree({ a: "1\n", b: "1\n" }, { prepare: "chmod 600 a b" });
    there("echo 2 > a; chmod +x b; echo 3 > c; chmod 600 c");
    await apply();
    expect(here("stat -c %a a b c")).toBe("600\n700\n600");
  });

  test("includes an ignored file that the agent was allowed to change", async () => {
    const files = { ".gitignore": ".env*\n", ".worktreeinclude": ".env\n", ".env": LINES };
    const { box, run, here, apply, incoming } = await inWorktree(files);
    await run("sed -i s/one/agent/ .env; echo new > .env.test");
    here("sed -i s/nine/mine/ .env");
    expect(await incoming()).toEqual(["changed .env", "added .env.test"]);
    await apply();
    expect([box.read(".env"), await incoming()]).toEqual([LINES.replace("one", "agent").replace("nine", "mine"), []]);
  });

  test("on a full disk cuts no file short", async () => {
    const { box, there, here, thread: first } = await inWorktree({ a: LINES });
    here("sed -i s/one/mine/ a");
    const spawn = box.spawn.bind(box);
    box.spawn = (program, args, options) =>
      spawn("sh", ["-c", `trap '' XFSZ; exec "$@"`, "sh", program, ...args], options);
    there("printf '%01500000d\\n' 0 >> a");
    const thread = await restart(first);
    const { to } = await thread.call("worktree_preview");
    // The copies are compressed and fit under the limit. The file itself does not.
    execFileSync("prlimit", [`--pid=${thread.core.box.service().pid}`, "--fsize=1000000:"]);
    await expect(thread.call("worktree_apply", { to })).rejects.toThrow("a was left as it is");
    expect(filesIn(box.ws)).toEqual({ a: LINES.replace("one", "mine") });
  });
});

describe("removing a worktree", () => {
  const removed = (box) => {
    const folder = join(box.data, "worktrees/removed");
    return fs.readdirSync(folder).map((name) => join(folder, name, "project"));
  };

  test("is refused once the user has backed its changes out, and not for edits beside them", async () => {
    const { thread, there, here, apply } = await inWorktree({ a: LINES });
    there("sed -i s/one/work/ a");
    await apply();
    here("git checkout -q .; sed -i s/nine/mine/ a");
    await expect(thread.call("worktree_remove")).rejects.toThrow("changes that the project lacks");
    await apply();
    here("sed -i s/two/better/ a");
    await thread.call("worktree_remove");
  });

  test.each([
    ["next to it", "sed -i s/five/work/ a", "sed -i s/four/mine/ a", ["changed a!"], []],
    ["on its line", "sed -i s/five/work/ a", "sed -i s/five/mine/ a", [], ["a"]],
    ["where it had added a line", "echo work >> a", "echo mine >> a", [], ["a"]],
  ])("is refused when a change was backed out, and the user then edited %s", async (_, work, edit, offered, edited) => {
    const { thread, there, here, apply, incoming, preview } = await inWorktree({ a: LINES });
    there(work);
    await apply();
    here(`git checkout -q a; ${edit}`);
    expect([await incoming(), (await preview()).editedSince]).toEqual([offered, edited]);
    await expect(thread.call("worktree_remove")).rejects.toThrow("changes that the project lacks");
  });

  test("is refused for an included file that was edited by hand there, and not here", async () => {
    const files = { ".gitignore": ".env*\n", ".worktreeinclude": ".env*\n", ".env": "A=1\n", ".env.test": "A=1\n" };
    const { box, thread, there, here, incoming } = await inWorktree(files);
    here("echo B=2 >> .env.test");
    there("echo MINE=2 >> .env");
    expect(await incoming()).toEqual(["leftBehind .env"]);
    await expect(thread.call("worktree_remove")).rejects.toThrow("changes that the project lacks");
    expect(await thread.call("worktree_remove", { discard: true })).toContain(removed(box)[0]);
  });

  test("leaves undo and rewind only what was brought back", async () => {
    const { box, thread, run, here, apply, undo, list } = await inWorktree({ a: LINES, b: "b\n" });
    await run("sed -i s/one/brought/ a");
    await apply();
    await run("echo notes > n; rm b");
    await thread.call("worktree_remove", { discard: true });
    here("echo notes > n; rm b");
    const mine = filesIn(box.ws);
    expect(await undo()).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(/Left n\..*never brought/),
    });
    expect(filesIn(box.ws)).toEqual(mine);
    const files = (await list()).map((file) => ({ ...file, overwrite: true }));
    await thread.call("changes_revert", { scope: { type: "since", entryId: 0 }, files });
    expect(filesIn(box.ws)).toEqual({ a: LINES, n: "notes\n" });
  });

  test("sets all its files aside for a week, and leaves nothing in the repository but commits", async () => {
    const { box, core, thread, there, here } = await inWorktree({ ".gitignore": "*.log\n" });
    const commit = there(
      "git switch -q --detach; git commit -q --allow-empty -m work; echo x | tee a b.log >&2; git rev-parse @",
    );
    await thread.call("worktree_remove", { discard: true });
    const [kept] = removed(box);
    expect(filesIn(kept)).toMatchObject({ a: "x\n", "b.log": "x\n" });
    expect(here("git worktree list").split("\n")).toHaveLength(1);
    expect(here("git for-each-ref --format='%(objectname)' refs/heads/tiller refs/tiller")).toBe(commit);

    const holder = join(kept, "..");
    fs.renameSync(holder, join(holder, `../${Date.now() - 8 * 86_400_000}-old`));
    const next = await core.newThread();
    await next.call("worktree_create");
    await next.call("worktree_remove");
    expect(removed(box).map((folder) => Object.keys(filesIn(folder)))).toEqual([[".gitignore"]]);
  });

  test("is refused for edits in a submodule, which can be brought back", async () => {
    const { box, thread, there, apply, incoming } = await inWorktree({ a: "" }, { prepare: WITH_SUBMODULE });
    there("cd vendor/lib; echo work >> lib.c; echo new > new.c");
    await expect(thread.call("worktree_remove")).rejects.toThrow("changes that the project lacks");
    expect(await incoming()).toEqual(["changed vendor/lib/lib.c", "added vendor/lib/new.c"]);
    await apply();
    await thread.call("worktree_remove");
    expect(box.read("vendor/lib/lib.c")).toBe("pinned\nwork\n");
  });

  test("is refused for a submodule's own branch, which is still there after a discard", async () => {
    const { box, thread, there } = await inWorktree({ a: "" }, { prepare: WITH_SUBMODULE });
    there("cd vendor/lib; git switch -qc fix; echo work > lib.c; git commit -qam work; git checkout -q -");
    await expect(thread.call("worktree_remove")).rejects.toThrow("changes that the project lacks");
    await thread.call("worktree_remove", { discard: true });
    expect(sh(box, "git show fix:lib.c", join(removed(box)[0], "vendor/lib"))).toBe("work");
  });
});
