import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commitFiles, sh } from "../support/git.js";
import { LINES } from "../support/review.js";
import { commandsOf, filesIn, undoing } from "../support/undo.js";

describe("history", () => {
  const HG = "hg --config ui.username=Test";
  test.each([
    {
      kind: "Mercurial",
      begin: `hg init; echo old > a; ${HG} commit -qAm first`,
      commit: `${HG} commit -qAm next`,
      data: ".hg",
    },
    {
      kind: "Subversion",
      begin:
        'svnadmin create ../out/svn; svn checkout -q "file://$(realpath ../out/svn)" .; echo old > a; svn add -q a',
      commit: "svn commit -qm next",
      data: ".svn",
    },
    {
      kind: "a bare git repository",
      begin: `git init -q ../out/origin; (cd ../out/origin; echo old > a; git add a; git commit -qm first)
              git clone -q --bare ../out/origin .bare; echo 'gitdir: ./.bare' > .git; git worktree add -q main main`,
      folder: "main",
      commit: "git commit -qam next",
      data: ".bare",
    },
    {
      kind: "a bare git repository that holds its work tree",
      begin: `git init -q ../out/origin; (cd ../out/origin; echo old > a; git add a; git commit -qm first)
              git clone -q --bare ../out/origin r.git; git -C r.git worktree add -q main main`,
      folder: "r.git/main",
      commit: "git commit -qam next",
      data: "r.git/objects",
    },
    // Debian has no Jujutsu. This writes where it keeps its operations.
    { kind: "Jujutsu", begin: "echo old > a; mkdir -p .jj/repo", commit: "date +%N > .jj/repo/head", data: ".jj" },
  ])("of $kind is neither listed nor undone", async ({ begin, commit, data, folder = "." }) => {
    const { box, run, undo, listed } = await undoing();
    sh(box, begin);
    await run(`cd ${folder} && echo agent > a && ${commit}`);
    const history = filesIn(box.path(data));
    expect(await listed()).toEqual([join(folder, "a")]);
    expect(await undo()).toMatchObject({ status: 0 });
    expect([box.read(join(folder, "a")), filesIn(box.path(data))]).toEqual(["old\n", history]);
  });

  test.each([
    ["with its files", "rm -rf lib", "lib/.git"],
    ["alone", "rm -rf lib/.git", "lib/.git"],
    ["and begun anew", "rm -rf .git; git init -q", ".git"],
  ])("that was deleted %s is said to be beyond undo", async (_, line, name) => {
    const { box, run, undo, remarks } = await undoing();
    sh(box, "git init -q; git init -q lib; echo x > lib/a");
    await run(line);
    expect(await remarks()).toEqual([expect.stringContaining(`${name} was deleted`)]);
    expect(await undo()).toMatchObject({ status: 1, stderr: expect.stringContaining(`Left ${name}.`) });
    expect(box.read("lib/a")).toBe("x\n");
  });
});

describe("git's work", () => {
  async function twoBranches(prepare = "") {
    const world = await undoing();
    const { box } = world;
    if (prepare) sh(box, `git init -q; ${prepare}`);
    commitFiles(box, { a: LINES, "only-main": "m\n", notes: "notes\n" });
    sh(
      box,
      `git switch -qc other; sed -i s/one/theirs/ a; git rm -q only-main; echo o > only-other; git add -A
       git commit -qm other; git switch -q main; git remote add origin .`,
    );
    return { ...world, status: () => sh(box, "git status --porcelain") };
  }

  test.each([
    ["a switch", "git switch -q other"],
    ["a pull", "git pull -q --ff-only origin other"],
    ["a merge", "git merge -q --no-ff --no-edit other"],
    ["a cherry-pick", "git cherry-pick other"],
    ["a squash", "git merge -q --squash other; git commit -qm squashed; git branch -qD other"],
    ["a cherry-pick that is committed apart", "git cherry-pick -n other && git commit -qm picked"],
    ["a reset forward", "git reset -q --hard other"],
    ["a switch where line ends are CRLF", "git switch -q other", "git config core.autocrlf true"],
    ["a switch with no reflog", "git switch -q other", "git config core.logAllRefUpdates false"],
  ])("in %s is named, and undo stays on the new commit", async (_, line, prepare) => {
    const { box, thread, run, undo, listed, remarks, status } = await twoBranches(prepare);
    // Without a reflog, a commit from the turn's own second would count as made in it.
    if (prepare) sh(box, "sleep 1");
    await run(line, "sed -i s/nine/agent/ a notes; echo agent >> notes");
    expect(await listed()).toEqual(["a", "notes"]);
    expect(await remarks()).toEqual([expect.stringContaining("Git changed a, only-main, only-other")]);
    expect((await box.tiller(["diff", thread.id])).stdout).not.toContain("+theirs");
    expect(await undo()).toMatchObject({ status: 0 });
    expect([status(), box.read("a").slice(0, 6)]).toEqual(["", "theirs"]);
  });

  test("does not cost the user their uncommitted edits, even where git threw them away", async () => {
    const { box, run, undo } = await twoBranches();
    sh(box, "sed -i s/five/mine/ a");
    await run("git checkout -qf other");
    await undo();
    expect(box.read("a")).toBe(LINES.replace("one", "theirs").replace("five", "mine"));
  });

  test.each([
    ["on a new branch", "git switch -qc fix; sed -i s/nine/agent/ a; git commit -qam agent", LINES],
    ["and amended", "sed -i s/nine/x/ a; git commit -qam x; sed -i s/^x/agent/ a; git commit -qa --amend -m y", LINES],
    [
      "and rebased",
      "sed -i s/nine/agent/ a; git commit -qam agent; git rebase -q other",
      LINES.replace("one", "theirs"),
    ],
    [
      "and squashed",
      "git switch -qc fix; sed -i s/nine/agent/ a; git commit -qam x; git switch -q main; git merge --squash fix; git commit -qm y",
      LINES,
    ],
    [
      "and merged",
      "git switch -qc fix; sed -i s/nine/agent/ a; git commit -qam x; git switch -q main; git merge fix",
      LINES,
    ],
  ])("is not what the agent committed %s", async (_, line, expected) => {
    const { box, thread, run, undo } = await twoBranches();
    await run(line);
    expect((await box.tiller(["diff", thread.id])).stdout).toContain("+agent");
    expect(await undo()).toMatchObject({ status: 0 });
    expect(box.read("a")).toBe(expected);
  });

  test("is not a soft reset, which leaves the files as they are", async () => {
    const { box, run, undo } = await twoBranches();
    sh(box, "git switch -q other");
    await run("git reset -q --soft main; sed -i s/nine/agent/ a");
    await undo();
    expect(box.read("a")).toBe(LINES.replace("one", "theirs"));
  });

  test("in a merge stays in the files when a soft reset takes the commit back", async () => {
    const { box, run, listed } = await undoing();
    commitFiles(box, { a: LINES });
    sh(box, "git switch -qc next; sed -i s/one/1/ a; echo b > b; git add -A; git commit -qm next; git switch -q main");
    await run("git merge -q next", "git reset -q --soft HEAD~1", "echo agent > made");
    expect([await listed(), box.read("b")]).toEqual([["made"], "b\n"]);
  });

  test("in a stash pop stays in the files, also in one that was then moved", async () => {
    const { box, run, undo } = await twoBranches();
    sh(box, "sed -i s/two/mine/ a; echo draft > draft; echo sketch > sketch; git stash -qu");
    await run("git stash pop -q; sed -i s/nine/agent/ a; mv sketch moved");
    expect((await undo()).stderr).toContain("Left moved.");
    expect(["a", "draft", "moved"].map((path) => box.read(path))).toEqual([
      LINES.replace("two", "mine"),
      "draft\n",
      "sketch\n",
    ]);
  });

  test("in a merge that stopped at a conflict is marked, and left", async () => {
    const { box, run, undo, status } = await twoBranches();
    sh(box, "sed -i s/one/mine/ a; git commit -qam mine");
    await run("git merge other");
    const stopped = status();
    expect(await undo()).toMatchObject({ status: 1, stderr: expect.stringContaining("Left a. Git changed it") });
    expect(status()).toBe(stopped);
  });

  test.each([
    ["git merge other", "git commit -qm merged"],
    ["git cherry-pick other", "git -c core.editor=true cherry-pick --continue"],
    ["git rebase other", "git -c core.editor=true rebase --continue"],
  ])("does not include what the agent adds when it concludes `%s`", async (begin, conclude) => {
    const { box, run, undo, list } = await twoBranches();
    sh(box, "sed -i s/one/mine/ a; git commit -qam mine");
    await run(begin, `echo resolved > a; echo agent >> notes; echo new > new; git add -A; ${conclude}`);
    expect(await list()).toMatchObject([
      { path: "a", doubt: expect.stringContaining("Git changed it") },
      { path: "new", doubt: null },
      { path: "notes", doubt: null },
    ]);
    await undo();
    expect(filesIn(box.ws)).toEqual({ a: "resolved\n", notes: "notes\n", "only-other": "o\n" });
  });

  test("in a cherry-pick that a script has not committed is marked, and left", async () => {
    const { box, script, undo } = await twoBranches();
    await script("git cherry-pick -n other");
    expect([(await undo()).status, box.read("only-other")]).toEqual([1, "o\n"]);
  });

  test("on a Git LFS file never turns it into its pointer", async () => {
    const { box, run, undo, status } = await twoBranches("git lfs install --local; git lfs track 'only-*'");
    await run("git switch -q other");
    await undo();
    expect([box.read("only-other"), status()]).toEqual(["o\n", ""]);
  });

  test("is found in a repository around the project", async () => {
    const { box, core } = await undoing();
    commitFiles(box, { "app/a": "main\n" });
    sh(box, "git switch -qc other; echo theirs > app/a; git commit -qam other; git switch -q main");
    const { run, listed } = commandsOf(box, await core.newThread("acp:mock", box.path("app")));
    await run("git switch -q other; echo agent > b");
    expect(await listed()).toEqual(["b"]);
  });
});

describe("what is recorded", () => {
  test("includes the files that git tracks though a pattern ignores them", async () => {
    const { box, script, undo, listed } = await undoing();
    commitFiles(box, { ".gitignore": "dist/\n*.lock\n", "dist/a/app": "old\n", "dist/cache": "", "x.lock": "1\n" });
    sh(box, "git add -f dist/a/app x.lock; echo mine >> x.lock");
    await script("rm -r dist; echo 2 > x.lock");
    expect(await listed()).toEqual(["dist/a/app", "x.lock"]);
    await undo();
    expect([box.read("dist/a/app"), box.read("x.lock")]).toEqual(["old\n", "1\nmine\n"]);
  });

  test("leaves out agents' sessions, but not their settings", async () => {
    const { box, run, undo, listed } = await undoing();
    box.write(".aider.conf.yml", "a\n").write(".aider.chat.history.md", "1\n");
    await run("mkdir -p .fast-agent/s; echo 2 | tee .fast-agent/s/log .aider.chat.history.md .aider.conf.yml");
    expect(await listed()).toEqual([".aider.conf.yml"]);
    await undo();
    expect([box.read(".fast-agent/s/log"), box.read(".aider.chat.history.md")]).toEqual(["2\n", "2\n"]);
  });

  test("in the home folder is only what a call names, and never Tiller's own data", async () => {
    const { box, core } = await undoing();
    box.write(`${box.home}/Pictures/big`, crypto.getRandomValues(new Uint8Array(60_000)).join());
    const { run, listed, undo, remarks } = commandsOf(box, await core.newThread("acp:mock", box.home));
    await run("echo hi > note; touch tiller/new tiller/tiller.db");
    expect(await listed()).toEqual(["note"]);
    expect(await remarks()).toEqual([expect.stringContaining("home folder")]);
    const stored = Object.values(filesIn(join(box.data, "checkpoints"))).join("");
    expect(stored.length).toBeLessThan(80_000);
    expect(await undo()).toMatchObject({ status: 0 });
    expect(fs.existsSync(join(box.home, "note"))).toBe(false);
  });

  test("in Tiller's own folder is not its database", async () => {
    const { box, core } = await undoing();
    const { script, listed } = commandsOf(box, await core.newThread("acp:mock", box.data));
    await script("echo hi > note");
    expect(await listed()).toEqual(["note"]);
  });
});
