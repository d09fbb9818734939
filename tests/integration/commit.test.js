import { describe, expect, test } from "vitest";
import { committing, NINE } from "../support/committing.js";
import { sh } from "../support/git.js";
import { commandsOf } from "../support/undo.js";
import { inWorktree, WITH_SUBMODULE } from "../support/worktree.js";

const WHOLE = { type: "since", entryId: 0 };

describe("a commit holds the thread's changes and nothing else", () => {
  test("edits, new files, deletions, renames, links, modes and binary files", async () => {
    const { run, commit, here, plan, thread } = await committing({
      a: NINE,
      gone: "x\n",
      old: `${NINE}ten\n`,
      tool: "t\n",
    });
    await run(
      "sed -i s/two/2/ a; rm gone; mv old new; chmod +x tool; ln -s a link; mkdir 'b c'; printf '\\0x' > 'b c/é*'",
    );
    const { status, stdout } = await commit("-Do it");
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^Committed 7 files to main as \w+: -Do it\n$/)]);
    expect([here("git status --porcelain"), here("git log -1 --format='%an %s'")]).toEqual(["", "Test -Do it"]);
    expect(await plan()).toMatchObject({ files: [], committed: ["a", "b c/é*", "gone", "link", "new", "tool"] });
    expect((await thread.texts("notice")).at(-1)).toBe(stdout.trim());
    expect(await commit()).toMatchObject({ status: 1, stderr: expect.stringContaining("no uncommitted changes") });
  });

  test("what the user staged or edited stays out and stays as it was, even on the next line", async () => {
    const { run, commit, here, changed, box } = await committing({ a: NINE, b: "b\n" });
    here("sed -i s/one/staged/ a; echo staged > b; git add a b; sed -i s/nine/unstaged/ a; echo mine > untracked");
    await run("sed -i s/two/2/ a");
    here("sed -i s/five/between/ a");
    await run("sed -i s/eight/8/ a");
    here("sed -i s/^2/after/ a");
    const onDisk = box.read("a");
    expect(await commit()).toMatchObject({ status: 0, stderr: expect.stringContaining("as the agent left them") });
    expect(changed("HEAD^ HEAD")).toEqual(["-two", "+2", "-eight", "+8"]);
    expect(changed("--cached")).toEqual(["-one", "+staged", "-b", "+staged"]);
    expect(changed("")).toEqual(["-2", "+after", "-five", "+between", "-nine", "+unstaged"]);
    expect([box.read("a"), here("git status --porcelain untracked")]).toEqual([onDisk, "?? untracked"]);
  });

  test("by hunk, and then the rest with a later edit of the same line", async () => {
    const { run, commit, plan, changed, thread, here } = await committing({ a: NINE });
    await run("sed -i 's/two/2/; s/eight/8/' a");
    const [file] = (await plan()).files;
    await thread.call("commit_create", { message: "First hunk", files: [{ ...file, hunks: [0] }] });
    expect(changed("HEAD^ HEAD")).toEqual(["-two", "+2"]);
    await expect(thread.call("commit_create", { message: "Again", files: [file] })).rejects.toThrow("not what it was");
    await run("sed -i s/^2/II/ a");
    await commit();
    expect([changed("HEAD^ HEAD"), here("git status --porcelain")]).toEqual([["-2", "+II", "-eight", "+8"], ""]);
  });

  test.each([
    ["rewrote the user's line", "sed -i s/two/mine/ a", "sed -i s/mine/mine-and-more/ a"],
    ["added to the user's untracked file", "echo mine > draft", "echo more >> draft"],
    ["moved a file with the user's edit", "sed -i s/two/mine/ a", "mv a b"],
  ])("where the agent %s, the user must choose", async (_, before, turn) => {
    const { run, commit, plan, here } = await committing({ a: NINE });
    here(before);
    await run(turn);
    expect(await commit()).toMatchObject({ status: 1, stderr: expect.stringContaining("edits of your own") });
    expect((await plan()).files.flatMap((file) => file.cautions)).toContainEqual(expect.stringContaining("your own"));
    expect(here("git rev-list --count HEAD")).toBe("1");
  });

  test("a line that the user has corrected since has a caution, and their version can be committed instead", async () => {
    const { run, plan, here, changed, thread } = await committing({ a: NINE });
    await run("sed -i s/two/secret/ a");
    here("sed -i s/secret/corrected/ a");
    const [{ cautions, idAsOnDisk }] = (await plan()).files;
    expect(cautions).toEqual([expect.stringContaining("edited since")]);
    await thread.call("commit_create", { message: "Mine", files: [{ id: idAsOnDisk, path: "a" }] });
    expect(changed("HEAD^ HEAD")).toEqual(["-two", "+corrected"]);
  });

  test("a reverted change is not committed, and the revert of a committed one is", async () => {
    const { run, commit, list, changed, thread } = await committing({ a: NINE, b: NINE });
    const revert = async (path) =>
      thread.call("changes_revert", { scope: WHOLE, files: (await list()).filter((file) => file.path === path) });
    await run("sed -i s/two/2/ a; sed -i s/six/6/ b");
    await revert("b");
    await commit();
    expect(changed("HEAD^ HEAD")).toEqual(["-two", "+2"]);
    await revert("a");
    await commit();
    expect(changed("HEAD^ HEAD")).toEqual(["-2", "+two"]);
  });

  test("git's line ends and filters apply, and ignored files and submodules are named and left", async () => {
    const attributes = "*.txt text eol=crlf\n*.auto text=auto\n*.big filter=lfs -text\n";
    const { run, commit, here } = await committing({ ".gitattributes": attributes, ".gitignore": "secret\n" });
    const crlf = NINE.replaceAll("\n", "\\r\\n");
    here(
      `git lfs install --local; printf '${crlf}' | tee a.txt a.auto > a.big; git add -A; git commit -qm more; ${WITH_SUBMODULE}`,
    );
    here("sed -i s/nine/mine/ a.txt a.auto a.big");
    await run("sed -i s/two/2/ a.txt a.auto a.big; echo x > secret; echo x >> vendor/lib/lib.c");
    const { stderr } = await commit();
    expect(stderr).toMatch(
      /secret is left out. Git ignores it.\n.*vendor\/lib\/lib.c is left out. It is in a repository/,
    );
    const expected = NINE.replace("two", "2").trim();
    expect([here("git show HEAD:a.txt"), here("git show HEAD:a.auto")]).toEqual([expected, expected]);
    expect(here("git show HEAD:a.big")).toMatch(/^version /);
    expect(here("git cat-file --filters HEAD:a.big")).toBe(expected.replaceAll("\n", "\r\n"));
  });

  test("in a worktree, and in a project deep in its repository", async () => {
    const { run, box, thread, there, here, core, incoming } = await inWorktree({ "app/a": NINE, top: "t\n" });
    await run("sed -i s/two/2/ app/a");
    await box.tiller(["commit", thread.id, "-m", "There"]);
    expect([there("git log -1 --format=%s"), here("git log -1 --format=%s"), await incoming()]).toEqual([
      "There",
      "First",
      ["changed app/a"],
    ]);

    const deep = await core.newThread("acp:mock", box.path("app"));
    here("echo mine > top");
    await commandsOf(box, deep).run("sed -i s/six/6/ a; echo n > new");
    expect((await deep.call("changes_list", { scope: { type: "uncommitted" } })).map((file) => file.path)).toEqual([
      "a",
      "new",
    ]);
    await box.tiller(["commit", deep.id, "-m", "Deep"]);
    expect([here("git show --format= --name-only"), here("git status --porcelain")]).toEqual([
      "app/a\napp/new",
      "M top",
    ]);
  });
});

test("what stayed in a removed worktree is not called committed", async () => {
  const { run, thread } = await inWorktree({ a: NINE });
  await run("echo more >> a");
  await thread.call("worktree_remove", { discard: true });
  const leftOut = [expect.stringContaining("stayed in a worktree")];
  expect(await thread.call("commit_preview")).toMatchObject({ files: [], committed: [], leftOut });
});

describe("it is the user's own git", () => {
  test("a failing hook's output is shown, nothing changes, and it can go to the agent without pulling in a file", async () => {
    const { run, commit, here, box, thread } = await committing({ a: NINE, key: "secret\n" });
    box.write(".git/hooks/pre-commit", "#!/bin/sh\ngit diff --cached --name-only; echo 'see @key ```' >&2; exit 1", {
      mode: 0o755,
    });
    here("echo staged > b; git add b");
    await run("sed -i s/two/2/ a");
    expect(await commit()).toMatchObject({ status: 1, stderr: expect.stringMatching(/^a\nsee @key/) });
    expect([here("git status --porcelain"), here("ls .git | grep -c tiller || true")]).toEqual(["M a\nA  b", "0"]);
    const { output } = await thread.call("commit_create", { message: "Work" });
    await thread.call("agent_tell", { request: "Fix it.", quote: output });
    await thread.ended();
    expect(box.prompts().at(-1)).toEqual(["Fix it.\n\n````text\na\nsee \\@key ```\n````"]);
  });

  test("hooks may change the message and the files, and the commit is signed", async () => {
    const { run, commit, here, box } = await committing({ a: NINE });
    box.write(".git/hooks/commit-msg", '#!/bin/sh\nprintf "\\nTrailer: yes\\n" >> "$1"', { mode: 0o755 });
    box.write(".git/hooks/pre-commit", "#!/bin/sh\necho made > made; git add made", { mode: 0o755 });
    here(
      "ssh-keygen -qt ed25519 -N '' -f ../out/key; git config gpg.format ssh; git config commit.gpgsign true; git config user.signingkey $PWD/../out/key",
    );
    await run("sed -i s/two/2/ a");
    expect((await commit()).stderr).toContain("A hook changed what the commit holds of made.");
    expect(here("git cat-file commit HEAD")).toMatch(/BEGIN SSH SIGNATURE.*Work\n+Trailer: yes/s);
    expect(here("git status --porcelain")).toBe("");
    box.write(".git/hooks/pre-commit", "#!/bin/sh\ngit add a");
    await run("sed -i s/four/4/ a");
    here("echo mine >> a");
    expect((await commit()).stderr).toContain("staged your own edits");
  });

  test("no repository, no identity, a first commit, a detached head and a merge in progress", async () => {
    const { run, commit, here, plan } = await committing();
    const refused = async (words) => {
      expect((await plan()).obstacle).toContain(words);
      expect(await commit()).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
    };
    await run("echo one > a");
    await refused("Run `git init`");
    here(
      "git init -q; echo staged > b; git add b; git config user.useConfigOnly true; git config --global --unset user.email",
    );
    await refused("Git does not know who you are");
    here("git config user.email me@localhost");
    await commit();
    expect([here("git ls-tree --name-only HEAD"), here("git status --porcelain")]).toEqual(["a", "A  b"]);

    here("git commit -qm b; git switch -q --detach");
    await run("echo two >> a");
    expect(await commit()).toMatchObject({ status: 0, stderr: expect.stringContaining("detached") });
    here("git switch -qc side; git switch -q main; echo other >> a; git commit -qam other; git merge side || true");
    await run("echo new > c");
    await refused("A merge is in progress");
  });

  test("a commit waits for no turn, and two at once make one", async () => {
    const hang = ({ sleep }) => sleep(60_000);
    const { run, commit, here, thread } = await committing({ a: NINE }, { hang });
    await run("sed -i s/two/2/ a");
    expect((await Promise.all([commit(), commit()])).map(({ status }) => status).sort()).toEqual([0, 1]);
    expect(here("git rev-list --count HEAD")).toBe("2");
    await thread.send("hang");
    expect((await commit()).stderr).toContain("A turn is running");
  });
});

test("the preview says what was not seen or has changed since, and drafts a message from the turns whose work it holds", async () => {
  const work = ({ tool, say, fs, ws, params }) => {
    tool({ kind: "execute", status: "in_progress" });
    fs.appendFileSync(`${ws}/a`, `${params.prompt.at(-1).text}\n`);
    tool({ sessionUpdate: "tool_call_update", status: "completed" });
    say("Totals now count each item.\n\n```js\ncode\n```");
  };
  const { run, plan, list, thread, box } = await committing(
    { a: NINE, b: "", c: "" },
    { "Fix the total. It is wrong": work },
  );
  await thread.turn("Fix the total. It is wrong");
  await run("echo b > b");
  for (const { id } of await list()) await thread.call("changes_seen", { id });
  await run("echo more >> b; echo c > c");
  const { files, message } = await plan();
  expect(files.map(({ sight }) => sight)).toEqual(["seen", "changedSinceSeen", "unseen"]);
  expect(message).toBe("Fix the total\n\nTotals now count each item.");
  sh(box, "git commit -qm mine a");
  expect(await plan()).toMatchObject({ message: "commands", committed: ["a"] });
});
