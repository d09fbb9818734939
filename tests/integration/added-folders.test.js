// A thread's further folders: each is approved, recorded and undone as the project is.

import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { restart, start } from "../support/core.js";
import { commandsOf, undoing } from "../support/undo.js";

const WHOLE = { type: "since", entryId: 0 };

async function withLibrary(turns) {
  const world = await undoing(turns);
  world.box.write("a.txt", "old\n").write("../lib/a.txt", "old\n");
  const lib = world.box.path("../lib");
  await world.thread.call("thread_add_folder", { path: lib });
  return { ...world, lib };
}

test("the agent is given the folders at every restore, and is told of them", async () => {
  const { box, thread } = await start({
    capabilities: { sessionCapabilities: { resume: {}, additionalDirectories: {} } },
  });
  await thread.turn("one");
  box.write("../lib/deep/a.txt", "");
  const add = (path) => thread.call("thread_add_folder", { path: box.path(path) });
  expect([await add("../lib/deep"), await add("../lib"), await add("../lib/deep"), await add(".")]).toEqual([
    true,
    true,
    false,
    false,
  ]);
  await expect(add("../missing")).rejects.toThrow("cannot be opened");
  await thread.turn("two");
  await (await restart(thread)).turn("three");
  const lib = box.path("../lib");
  expect(box.sent("session/resume").map((params) => params.additionalDirectories)).toEqual([[lib], [lib]]);
  expect(box.prompts().at(-1)).toEqual([expect.stringContaining(lib), "three"]);
});

test("the same change in two folders is two changes, each kept and reverted by itself", async () => {
  const { box, thread, run, list, lib, undoRestore } = await withLibrary();
  await run("echo new > a.txt; echo new > ../lib/a.txt");
  expect((await thread.entries("changes")).map(({ addedFolder, doubtful }) => [addedFolder, doubtful])).toEqual([
    [undefined, 0],
    [lib, 0],
  ]);
  expect((await thread.state()).summary.changed).toEqual({ files: 2, added: 2, removed: 2 });
  const [own, other] = await list();
  await thread.call("changes_keep", { scope: WHOLE, files: [{ ...other, hunks: [0] }] });
  expect((await list()).map(({ path, mark }) => `${path} ${mark}`)).toEqual(["a.txt unseen", `${lib}/a.txt kept`]);
  const preview = await thread.call("changes_preview", { scope: WHOLE, files: [other, own] });
  expect(preview.map(({ path }) => path)).toEqual([other.path, own.path]);
  await thread.call("changes_revert", { scope: WHOLE, files: [other] });
  expect([box.read("a.txt"), box.read("../lib/a.txt")]).toEqual(["new\n", "old\n"]);
  await undoRestore();
  expect(box.read("../lib/a.txt")).toBe("new\n");
  const patch = await box.tiller(["diff", thread.id]);
  expect([patch.stdout.match(/^\+new/gm).length, patch.stderr]).toEqual([1, expect.stringContaining(other.path)]);
  await thread.turn("hello");
  expect(box.prompts().at(-1).join()).toContain(`- ${lib}/a.txt is changed`);
});

test("undo takes the turn back in every folder, also in one that has been removed since, ignored files too", async () => {
  const { box, thread, run, undo, lib } = await withLibrary();
  box.write("../lib/.gitignore", ".env\n").write("../lib/.env", "key\n");
  await run("echo changed > a.txt; rm ../lib/a.txt ../lib/.env; echo b > ../lib/b.txt");
  await thread.call("thread_remove_folder", { path: lib });
  expect(await undo()).toMatchObject({ status: 0, stderr: "" });
  const files = ["a.txt", "../lib/a.txt", "../lib/.env", "../lib/b.txt"].map((path) => box.read(path));
  expect(files).toEqual(["old\n", "old\n", "key\n", null]);
});

test("a folder that holds the project lists none of the project's files again", async () => {
  const { box, core } = await undoing();
  box.write("../all/app/a.txt", "");
  const thread = await core.newThread("acp:mock", box.path("../all/app"));
  await thread.call("thread_add_folder", { path: box.path("../all") });
  const { run, listed } = commandsOf(box, thread);
  await run("echo x > a.txt; echo y > ../b.txt");
  expect(await listed()).toEqual(["a.txt", box.path("../all/b.txt")]);
});

test("a turn that a crash cut off is closed in every folder, and one that is gone costs the others nothing", async () => {
  const { box, thread, lib } = await withLibrary({
    hang: ({ fs, ws, say, never }) => {
      fs.writeFileSync(`${ws}/../lib/a.txt`, "half\n");
      say("Written.");
      return never();
    },
  });
  await thread.send("hang");
  await expect.poll(() => thread.texts("agent")).toEqual(["Written."]);
  await expect(thread.call("thread_remove_folder", { path: lib })).rejects.toThrow("A turn is running");
  const reopened = await restart(thread);
  await reopened.open();
  expect((await reopened.call("changes_list", { scope: WHOLE })).map(({ path }) => path)).toEqual([`${lib}/a.txt`]);
  rmSync(lib, { recursive: true });
  const { run, listed } = commandsOf(box, reopened);
  await run("echo new > a.txt");
  expect(await listed()).toEqual(["a.txt"]);
  expect((await reopened.texts("notice")).at(-1)).toContain(`changes in ${lib} cannot be listed`);
});

test("reads go ahead and edits ask as in the project; deny rules and protected paths hold there", async () => {
  const { box, core, thread } = await withLibrary({
    go: async ({ read, write, ws, say }) => {
      const results = [await read(`${ws}/../lib/a.txt`), await read(`${ws}/../lib/keys/a`)];
      await write(`${ws}/../lib/a.txt`, "new\n");
      await write(`${ws}/../lib/b.txt`, "b\n");
      await write(`${ws}/../lib/.git/config`, "");
      await write(`${ws}/../lib-2/a.txt`, "");
      say(results.map(({ result }) => result?.content ?? "refused").join(""));
    },
  });
  box.write("../lib/keys/a", "secret");
  await core.call("rule_add", { rule: { effect: "deny", kind: "read", pattern: "keys/**", project: null } });
  await thread.send("go");
  expect(await thread.decide("allow_always")).toMatchObject({ subject: "edit", outside: false });
  expect((await thread.decide("reject_once")).protected).toContain(".git");
  expect((await thread.decide("reject_once")).outside).toBe(true);
  expect([await thread.reply(), box.read("../lib/b.txt")]).toEqual(["old\nrefused", "b\n"]);
  const files = await thread.call("changes_list", { scope: WHOLE });
  expect(files.map(({ mark, doubt }) => [mark, doubt])).toEqual([
    ["approved", null],
    ["unseen", null],
  ]);
});

test("its files are offered for a mention, and go along with the message", async () => {
  const { box, thread } = await start({ capabilities: { promptCapabilities: { embeddedContext: true } } });
  box.write("../lib/util.js", "helper\n");
  await thread.call("thread_add_folder", { path: box.path("../lib") });
  const [found] = await thread.call("files_search", { query: "lib/ut" });
  await thread.turn(`see @${found}`);
  expect(box.sent("session/prompt")[0].prompt.at(-1).resource.text).toBe("helper\n");
});

test("tiller run --add-dir lets --approve edits cover the folder, which the thread keeps", async () => {
  const { box } = await start({ turns: { go: ({ write, ws }) => write(`${ws}/../lib/a.txt`, "new\n") } });
  box.write("../lib/a.txt", "old\n");
  const run = (...more) => box.tiller(["run", "--model", "mock", "--approve", "edits", ...more, "go"]);
  expect(await run("--add-dir", "../nowhere")).toMatchObject({ status: 2, stderr: expect.stringContaining("nowhere") });
  expect((await run("--add-dir", "../lib")).stderr).toContain(`1 file changed in ${box.path("../lib")}, +1 −1`);
  expect((await box.json(["threads"])).map(({ addedFolders }) => addedFolders)).toEqual([[box.path("../lib")]]);
});
