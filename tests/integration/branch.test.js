import { describe, expect, test } from "vitest";
import { failedJob, GitHub, SITE } from "../remote/github.js";
import { committing, NINE } from "../support/committing.js";
import { Core } from "../support/core.js";
import { inWorktree } from "../support/worktree.js";

const FROM_BASE = { from: "base" };

const listed = async (thread, type) =>
  (await thread.call("changes_list", { scope: { type } })).map(
    ({ status, path, added, removed }) => `${status} ${path} +${added} -${removed}`,
  );

test("the changes can be held against the last commit and against the base, and are not reverted there", async () => {
  const { run, thread, here, commit } = await committing({ a: NINE, b: "b\n", ".gitignore": "out\n" });
  expect(await thread.call("branch_status")).toMatchObject({ branch: "main", base: null, remote: null });
  await thread.call("branch_start", { name: "work" });
  await run("sed -i s/two/2/ a");
  await commit("Second");
  here(
    "git switch -q main; echo m > m; git add m; git commit -qm m; git switch -q work; rm b; echo n > n; echo o > out; touch a",
  );
  expect(await listed(thread, "uncommitted")).toEqual(["deleted b +0 -1", "created n +1 -0"]);
  expect(await listed(thread, "branch")).toEqual(["changed a +1 -1", "deleted b +0 -1", "created n +1 -0"]);
  expect(await thread.call("branch_status")).toMatchObject({
    base: { name: "main", ahead: 1, behind: 1 },
    commits: [{ subject: "Second" }],
  });
  const scope = { type: "branch" };
  const [file] = await thread.call("changes_list", { scope });
  expect([file.mark, (await thread.call("changes_compare", { scope, file })).diff.added]).toEqual(["unseen", 1]);
  await expect(thread.call("changes_revert", { scope, files: [file] })).rejects.toThrow("Only a thread's own");
});

describe("a worktree takes in its base", () => {
  async function diverged(line) {
    const world = await inWorktree({ a: NINE }, { prepare: "git branch dev", start: { base: "dev" } });
    await world.run("sed -i s/two/ours/ a");
    world.here(`git switch -q dev; ${line}; git commit -qam theirs; git switch -q main`);
    return { ...world, commit: () => world.thread.call("commit_create", { message: "Ours" }) };
  }

  test("once its own work is committed, and then brings back only its own", async () => {
    const { thread, commit, there, here, incoming, apply, list } = await diverged("sed -i s/nine/theirs/ a");
    expect((await thread.call("branch_status")).base).toMatchObject({ name: "dev", behind: 1 });
    expect((await thread.call("branch_take_in", FROM_BASE)).summary).toContain("Commit them first");
    await commit();
    expect(await thread.call("branch_take_in", FROM_BASE)).toBe(null);
    expect([there("cat a"), there("git log -1 --format=%s")]).toEqual([
      expect.stringMatching(/ours.*theirs/s),
      expect.stringMatching(/^Merge dev into/),
    ]);
    expect([(await list())[0].added, (await thread.call("commit_preview")).files]).toEqual([1, []]);
    here("git switch -q dev");
    expect(await incoming()).toEqual(["changed a"]);
    await apply();
    expect(here("cat a")).toBe(there("cat a"));
  });

  test("conflicts are resolved by the agent and finished by the user", async () => {
    const { thread, commit, there, run } = await diverged("sed -i s/two/theirs/ a");
    await commit();
    expect(await thread.call("branch_take_in", FROM_BASE)).toBe(null);
    expect(await thread.call("branch_status")).toMatchObject({
      operation: "merge",
      conflicts: [{ path: "a", state: "markers" }],
    });
    await expect(thread.call("merge_finish")).rejects.toThrow("a still has conflict markers");
    await run("sed -i '/^[<=>]/d' a");
    expect(await thread.call("merge_finish")).toBe(null);
    expect([there("git status --porcelain"), there("git log -1 --format=%p").split(" ").length]).toEqual(["", 2]);
    expect((await thread.call("commit_preview")).files).toEqual([]);
  });

  test("an abort can be undone, so a resolution is not lost", async () => {
    const { thread, commit, there, list } = await diverged("sed -i s/two/theirs/ a");
    await commit();
    await thread.call("branch_take_in", FROM_BASE);
    there("echo resolved > a");
    expect(await thread.call("merge_abort")).toBe(null);
    expect([there("git status --porcelain"), (await thread.call("branch_status")).operation]).toEqual(["", null]);
    await thread.call("branch_take_in", FROM_BASE);
    const scope = { type: "entry", entryId: (await thread.entries("restore"))[0].id };
    await thread.call("changes_revert", {
      scope,
      files: (await list(scope)).map((file) => ({ ...file, overwrite: true })),
    });
    expect(await thread.call("merge_finish")).toBe(null);
    expect(there("git show HEAD:a")).toBe("resolved");
  });

  test("a conflict with no markers must be decided", async () => {
    const { thread, run, here, there } = await inWorktree({ binary: "\0", gone: "a\n", kept: "a\n" });
    await run("printf '\\0ours' > binary; echo ours > gone; rm kept");
    await thread.call("commit_create", { message: "Ours" });
    here("printf '\\0theirs' > binary; rm gone; echo theirs > kept; git commit -qam theirs");
    await thread.call("branch_take_in", FROM_BASE);
    const { conflicts } = await thread.call("branch_status");
    expect(conflicts.map(({ state }) => state)).toEqual(["bothChanged", "deletedThere", "deletedHere"]);
    for (const { path } of conflicts) {
      await expect(thread.call("merge_finish")).rejects.toThrow(`${path} has only one side's version`);
      await thread.call("merge_choose", { path, side: "theirs" });
    }
    expect([await thread.call("merge_finish"), there("git diff main")]).toEqual([null, ""]);
  });
});

describe("a pull request", () => {
  const ASKED = { title: "--Count items", body: "Why\n\n$(not run)", base: "main" };

  async function committed() {
    const world = await committing({ a: NINE });
    const github = await GitHub.start(world.box);
    await world.run("sed -i s/two/2/ a");
    await world.commit("Count items");
    return { ...world, github, status: (freshness) => world.thread.call("pull_request_status", { freshness }) };
  }

  test("is opened with the real gh, and then shows its checks and comments", async () => {
    const { thread, github, here, status } = await committed();
    await expect(thread.call("pull_request_create", ASKED)).rejects.toThrow("Start a branch");
    await thread.call("branch_start", { name: "fix/count" });
    expect(await thread.call("pull_request_preview")).toMatchObject({ title: "Count items", base: "main" });
    expect(await status("now")).toBe(null);
    expect(await thread.call("pull_request_create", ASKED)).toEqual({ type: "opened", url: `${SITE}/pull/1` });
    expect(github.pulls).toMatchObject([
      { title: ASKED.title, body: ASKED.body, baseRefName: "main", headRefName: "fix/count", draft: false },
    ]);
    expect(here(`git -C ${github.bare} rev-parse fix/count`)).toBe(here("git rev-parse HEAD"));

    github.checks = [failedJob("test", 7), { __typename: "StatusContext", context: "deploy", state: "PENDING" }];
    github.logs[7] =
      "\ufeff2026-01-01T00:00:00.0000000Z \x1b[31mexpected 2\x1b[0m\n2026-01-01T00:00:01.0000000Z ##[error]Exit 1\nCleaning up";
    github.reviews = [
      {
        author: { login: "reviewer" },
        body: "Nearly",
        state: "CHANGES_REQUESTED",
        submittedAt: "2026-01-02T00:00:00Z",
      },
    ];
    github.lineComments = [
      { user: { login: "reviewer" }, body: "Spell it", path: "a", line: 2, created_at: "2026-01-01T00:00:00Z" },
    ];
    expect(await status("now")).toMatchObject({
      number: 1,
      state: "open",
      review: "CHANGES_REQUESTED",
      checks: [
        { name: "test", state: "failed", job: "7" },
        { name: "deploy", state: "pending", job: null },
      ],
      comments: [
        { text: "Spell it", path: "a", line: 2 },
        { text: "Nearly", author: "reviewer" },
      ],
    });
    expect(await thread.call("pull_request_log", { job: "7" })).toBe("expected 2\n##[error]Exit 1");
    const asked = github.requests;
    github.pulls[0].state = "MERGED";
    expect([(await status("known")).state, github.requests]).toEqual(["open", asked]);
    expect((await status("now")).state).toBe("merged");
    here("git switch -q main");
    expect(await status("known")).toBe(null);
  });

  test("a push never forces, whatever the settings say, and a fetch shows what is lacking", async () => {
    const { thread, github, here } = await committed();
    expect(await thread.call("branch_push")).toBe(null);
    const pushed = here("git rev-parse HEAD");
    here(
      "git commit -q --amend -m other; git config remote.origin.push '+refs/heads/*:refs/heads/*'; git update-ref refs/remotes/origin/main HEAD^",
    );
    expect((await thread.call("branch_push")).summary).toContain("never force-pushes");
    expect(here(`git -C ${github.bare} rev-parse main`)).toBe(pushed);
    expect(await thread.call("branch_fetch")).toBe(null);
    expect((await thread.call("branch_status")).pushed).toMatchObject({ name: "origin/main", ahead: 1, behind: 1 });
    expect([await thread.call("branch_take_in", { from: "remote" }), await thread.call("branch_push")]).toEqual([
      null,
      null,
    ]);
  });

  test.each([
    ["signed out", "rm -r ~/.config/gh/hosts.yml", `${SITE}/compare/main...work?expand=1`],
    [
      "for another forge",
      "git remote set-url origin git@gitlab.invalid:acme/shop.git",
      expect.stringContaining("/acme/shop/-/merge_requests/new?"),
    ],
  ])("with gh %s, the branch is pushed and the compare page is named", async (_, line, page) => {
    const { thread, github, here, status } = await committed();
    here(`git switch -qc work; ${line}`);
    expect(await thread.call("pull_request_create", ASKED)).toEqual({ type: "pushed", page });
    expect([here(`git -C ${github.bare} rev-parse work`), await status("now")]).toEqual([
      here("git rev-parse HEAD"),
      null,
    ]);
  });

  test("without gh it is the same", async () => {
    const { box, thread, here } = await committed();
    here("git switch -qc work; mkdir ../out/bin; ln -s /usr/bin/git /bin/sh ../out/bin");
    Object.assign(box.env, { PATH: `${box.out}/bin`, SHELL: "/bin/false" });
    const outcome = await new Core(box).thread(thread.id).call("pull_request_create", ASKED);
    expect(outcome).toEqual({ type: "pushed", page: `${SITE}/compare/main...work?expand=1` });
  });
});
