import * as fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { commitFiles, sh } from "../support/git.js";
import { LINES } from "../support/review.js";
import { filesIn, undoing } from "../support/undo.js";

const WHOLE = { type: "since", entryId: 0 };
const ONLY = "the only copy\n";

test.each([
  ["from an ignored folder", "script", "mv build/*.csv .", "only.csv"],
  ["from outside", "script", "mv ../out/only.csv .", "only.csv"],
  ["over a file of the project's", "script", "mv ../out/only.csv a", "a"],
  ["over a file, and added to", "script", "mv ../out/only.csv a; echo more >> a", "a"],
  ["in a folder, and written anew", "script", "mv build results; sed -i s/x/y/ results/only.csv", "results/only.csv"],
  ["by a pattern, and written anew", "run", "mv build/*.csv . && sed -i s/x/y/ *.csv", "only.csv"],
  ["by `find`, and written anew", "script", "find build -type f -exec mv {} . \\; && sed -i s/x/y/ *.csv", "only.csv"],
  [
    "after a `cd` outside, and written anew",
    "run",
    "(cd ../out && mv only.csv ../project/); sed -i s/x/y/ *.csv",
    "only.csv",
  ],
  ["as a copy, whose original was deleted", "script", "cp -r build docs && rm -r build", "docs/only.csv"],
])("a file that was moved in %s is left, and named", async (_, how, line, path) => {
  const world = await undoing();
  const { box, undo } = world;
  commitFiles(box, { ".gitignore": "build/\n", a: "a\n" });
  box.write("build/only.csv", ONLY).write("../out/only.csv", ONLY);
  await world[how](line, "echo new > made");
  expect(await undo()).toMatchObject({ status: 1, stderr: expect.stringMatching(`Left ${path}\\..*only copy`) });
  expect(box.read(path)).toContain(ONLY);
  expect(box.read("made")).toBeNull();
});

async function withIgnored(turns) {
  const world = await undoing(turns);
  commitFiles(world.box, { ".gitignore": "ign/\n.env\n", a: LINES });
  world.box.write("ign/n.md", ONLY).write("../out/o.md", ONLY);
  return {
    ...world,
    rewind: async () => world.thread.call("changes_revert", { scope: WHOLE, files: await world.list() }),
  };
}

test.each([
  ["packed and deleted", "tar czf backup.tgz ign && rm -r ign", "backup.tgz"],
  ["moved twice, and written anew", "mv ../out/o.md b && sed -i s/x/y/ b && mv b c", "c"],
  ["copied by way of another place", "cp -r ign ../out/b; rm -r ign; cat ../out/b/* > c; rm -r ../out/b", "c"],
  ["too large to record, and packed", "gzip < large > large.gz && rm large", "large.gz", "truncate -s 17M large"],
])("new files are left when something unrecorded was %s, and edits are undone", async (_, line, path, prepare) => {
  const { box, run, undo } = await withIgnored();
  if (prepare) sh(box, prepare);
  await run(line, "echo agent >> a");
  expect(await undo()).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(`Left ${path}\\..* is gone.*only copy`),
  });
  expect([fs.existsSync(box.path(path)), box.read("a")]).toEqual([true, LINES]);
});

test.each([
  ["end", "cat ign/*.md >> a"],
  ["start", "cat ign/*.md a > b && mv b a"],
])("a file is left when a deleted ignored one was added to its %s", async (_, line) => {
  const { box, script, undo } = await withIgnored();
  await script(line, "rm -r ign");
  expect(await undo()).toMatchObject({ status: 1, stderr: expect.stringMatching(/Left a\..* is gone.*only copy/) });
  expect(box.read("a")).toContain(ONLY);
});

test("an ignored file that was moved after a `cd`, and written anew, is put back", async () => {
  const { box, run, undo } = await withIgnored();
  await run("cd ign && mv n.md ../", "sed -i s/only/other/ n.md");
  await undo();
  expect(box.read("ign/n.md")).toBe(ONLY);
});

test("a file that a script moved in from outside is known by the next call that names it", async () => {
  const { box, run, undo } = await withIgnored();
  box.write("../out/fetch", "mv ../out/o.md .");
  await run("sh ../out/fetch", "sed -i s/only/other/ o.md");
  expect([(await undo()).status, box.read("o.md")]).toEqual([1, "the other copy\n"]);
});

test("a file whose text the agent was seen to write is undone, though ignored files went", async () => {
  const writes = async ({ tool, ask, write, childProcess, ws }) => {
    await write(`${ws}/new`, "new\n");
    const call = { kind: "execute", toolCallId: "rm", rawInput: { command: "rm -r ign" } };
    tool(call);
    await ask(call);
    childProcess.execSync("rm -r ign", { cwd: ws });
    tool({ toolCallId: "rm", sessionUpdate: "tool_call_update", status: "completed" });
  };
  const { box, thread, undo } = await withIgnored({ writes });
  await thread.open();
  await thread.send("writes");
  await thread.decide("allow_once");
  await thread.decide("allow_once");
  await thread.ended();
  expect([await undo(), box.read("ign/n.md")]).toMatchObject([{ status: 0, stdout: "Reverted new\n" }, null]);
});

test.each([
  ["moved in, and then renamed and rewritten", "mv ign docs", "mv docs/n.md k.md; sed -i s/only/one/ k.md", "k.md"],
  ["copied, and then deleted", "cp -r ign docs", "rm -r ign", "docs/n.md"],
  ["packed, and then deleted", "tar czf ign.tar.gz ign", "rm -r ign", "ign.tar.gz"],
])("a rewind leaves what one turn %s by the next", async (_, first, second, path) => {
  const { box, script, rewind } = await withIgnored();
  await script(first);
  await script(second);
  expect(await rewind()).toMatchObject([{ path, why: expect.stringContaining("only copy") }]);
  expect(fs.existsSync(box.path(path))).toBe(true);
});

test.each([
  ["git clean -qfdx", ".env, ign"],
  ["rm -rf ign", "ign"],
  ["rm ign/*", "ign/n.md"],
])("after `%s`, the turn and its undo name the ignored files that are gone", async (line, names) => {
  const { box, run, undo, remarks } = await withIgnored();
  box.write(".env", "A=1\n");
  await run(line);
  const remark = `no copy for undo to bring back: ${names}.`;
  expect(await remarks()).toEqual([expect.stringContaining(remark)]);
  expect((await undo()).stderr).toContain(remark);
});

test("undo does not claim a file that was as before already, nor count a folder as a file", async () => {
  const { box, thread, run, undo } = await withIgnored();
  await run("echo n > n; mkdir empty");
  expect(await thread.entries("changes")).toMatchObject([{ files: 2, folders: 1 }]);
  sh(box, "rm n");
  expect((await undo()).stdout).toBe("Reverted empty\n");
});

test("a file that was moved in from another disk is left, until the user overwrites, which can be undone", async () => {
  const { box, thread, script, list, undoRestore } = await undoing();
  const disk = fs.mkdtempSync("/dev/shm/tiller-");
  onTestFinished(() => fs.rmSync(disk, { recursive: true }));
  box.write(`${disk}/only`, ONLY);
  await script(`mv ${disk}/only .`);
  const [file] = await list();
  expect(await thread.call("changes_revert", { scope: WHOLE, files: [file] })).toMatchObject([{ status: "conflict" }]);
  expect(box.read("only")).toBe(ONLY);
  await thread.call("changes_revert", { scope: WHOLE, files: [{ ...file, overwrite: true }] });
  expect(box.read("only")).toBeNull();
  await undoRestore();
  expect(box.read("only")).toBe(ONLY);
});

test.each([
  ["a renamed folder", "mv app web"],
  ["a renamed folder with an edit", "git mv app web; sed -i s/one/ONE/ web/main; echo new > web/new"],
  ["a copy that keeps its time", "cp -p app/main copy; cp -a app again"],
  ["two files that swap", "mv app/main x; mv app/sub/util app/main; mv x app/sub/util"],
  ["an ignored file that the command names", "mv .env settings"],
  ["a file that the agent made elsewhere", "echo new > ../out/new; mv ../out/new app/main"],
])("undo takes back %s", async (_, line) => {
  const { box, run, undo } = await undoing();
  commitFiles(box, { ".gitignore": ".env\n", ".env": "A=1\n", "app/main": LINES, "app/sub/util": "util\n" });
  const before = [filesIn(box.ws), fs.readdirSync(box.ws)];
  await run(line);
  expect(await undo()).toMatchObject({ status: 0, stderr: "" });
  expect([filesIn(box.ws), fs.readdirSync(box.ws)]).toEqual(before);
});

test("a folder renamed before a pause is the agent's, though its files are old", async () => {
  const { box, script, list } = await undoing();
  box.write("app/main", "main\n");
  // A call counts as at work from two seconds before it is announced.
  sh(box, "sleep 2.2");
  await script("mv app web");
  expect(await list()).toMatchObject([{ status: "renamed", doubt: null }]);
});

test("ignored files that a renamed folder took along stay, and are named", async () => {
  const { box, run, undo } = await undoing();
  commitFiles(box, { ".gitignore": ".env\n", "app/main": "main\n", "app/.env": ONLY });
  await run("git mv app web");
  expect(await undo()).toMatchObject({ status: 1, stderr: expect.stringMatching(/Left web\..*web\/\.env/) });
  expect(filesIn(box.ws)).toEqual({ ".gitignore": ".env\n", "app/main": "main\n", "web/.env": ONLY });
});

test("a renamed repository stays together with its history", async () => {
  const { box, run, undo } = await undoing();
  sh(box, "git init -q lib; cd lib; echo x > a; git add a; git commit -qm First");
  await run("mv lib vendor");
  expect(await undo()).toMatchObject({ status: 1, stderr: expect.stringContaining("lib/.git is now vendor/.git") });
  expect(filesIn(box.ws)).toEqual({ "vendor/a": "x\n" });
});

test("a moved file leaves its new place only once it is back at the old", async () => {
  const { box, thread, script, list } = await undoing();
  const revert = (files) => thread.call("changes_revert", { scope: WHOLE, files });
  box.write("a", LINES);
  await script("mv a b; sed -i s/one/ONE/ b");
  box.write("a", "another file\n");
  const [old, moved] = await list();
  expect(await revert([moved])).toMatchObject([{ why: expect.stringContaining("moved here from a") }]);
  expect(await revert([old, moved])).toMatchObject([{ status: "conflict" }, { status: "conflict" }]);
  fs.rmSync(box.path("a"));
  expect(await revert(await list())).toMatchObject([{ status: "reverted" }]);
  expect(filesIn(box.ws)).toEqual({ a: LINES });
});

test.each([
  ["made", `printf '${LINES}' > b`, false],
  ["edited", "sed -i s/one/ONE/ b", true],
  ["moved", "mv a b", false],
])(
  "a rewind keeps a line that the user added to a file that one turn %s and the next moved",
  async (_, first, isBack) => {
    const { box, thread, script, list } = await undoing();
    box.write(isBack ? "b" : "a", LINES);
    await script(first);
    fs.appendFileSync(box.path("b"), "mine\n");
    await script("mv b c");
    await thread.call("changes_revert", { scope: WHOLE, files: await list() });
    expect(box.read(isBack ? "b" : "c")).toBe(`${LINES}mine\n`);
    expect(box.read(isBack ? "c" : "b")).toBeNull();
  },
);

test("a rewind over two moves that nobody edited between puts the file back", async () => {
  const { box, thread, script, list } = await undoing();
  box.write("a", LINES);
  await script("mv a b; echo new > x");
  await script("mv b c; mv x y");
  await thread.call("changes_revert", { scope: WHOLE, files: await list() });
  expect(filesIn(box.ws)).toEqual({ a: LINES });
});
