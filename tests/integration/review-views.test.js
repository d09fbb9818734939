// What the lists of changes say while a turn runs, of a rename, and once the disk has moved on.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { describe, expect, test } from "vitest";
import { Core, restart, start } from "../support/core.js";
import { sh } from "../support/git.js";
import { LINES, reviewing } from "../support/review.js";
import { filesIn } from "../support/undo.js";

const WHOLE = { type: "since", entryId: 0 };
const LAST = { type: "lastTurn" };
const told = (files) =>
  files.map(({ status, oldPath, path, added, removed }) =>
    [status, oldPath && `${oldPath} →`, path, `+${added} -${removed}`].filter(Boolean).join(" "),
  );

describe("during a turn", () => {
  const pausing = async ({ tool, update, fs, ws, out }) => {
    tool({ kind: "execute", title: "sh", status: "in_progress" });
    for (const name of ["first", "second"]) {
      fs.appendFileSync(`${ws}/a`, `${name}\n`);
      fs.writeFileSync(`${ws}/${name}`, "x\n");
      while (!fs.existsSync(`${out}/${name}`)) await new Promise((resolve) => setTimeout(resolve, 10));
    }
    update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
  };

  test("what a command has written so far is listed, and what was kept stays kept", async () => {
    const { box, thread, shell, list, changedLines, revert } = await reviewing({ pausing });
    await shell("echo earlier > a");
    await thread.send("pausing");
    await expect.poll(async () => told(await list(LAST))).toEqual(["changed a +1 -0", "created first +1 -0"]);
    await expect.poll(async () => (await list()).map((file) => file.doubt)).toEqual([null, null]);
    const [a, first] = await list();
    expect(await changedLines(a)).toEqual(["+earlier", "+first"]);
    await thread.call("changes_keep", { scope: WHOLE, files: [first] });
    await expect(revert([a])).rejects.toThrow("Stop the running turn");

    box.signal("first");
    const atEnd = ["changed a +2 -0", "created first +1 -0", "created second +1 -0"];
    await expect.poll(async () => told(await list(LAST))).toEqual(atEnd);
    box.signal("second");
    await thread.ended();
    expect(told(await list(LAST))).toEqual(atEnd);
    expect((await list()).map((file) => file.mark)).toEqual(["unseen", "kept", "unseen"]);
  });

  test("another process sees it too", async () => {
    const { box, thread } = await reviewing({ pausing });
    await thread.send("pausing");
    await expect.poll(() => box.read("first")).toBe("x\n");
    expect(await box.tiller(["diff", thread.id])).toMatchObject({
      stdout: expect.stringContaining("+first"),
      stderr: "",
    });
    const elsewhere = new Core(box).thread(thread.id);
    expect(told(await elsewhere.call("changes_list", { scope: LAST }))).toEqual([
      "created a +1 -0",
      "created first +1 -0",
    ]);
  });
});

describe("a rename", () => {
  test("is one file, with only its edits counted, also over several turns", async () => {
    const { box, thread, shell, list, changedLines } = await reviewing();
    box.write("a", LINES).write("src/b", "b\n");
    await shell("mv a c; sed -i s/one/ONE/ c; mv src lib");
    expect((await thread.entries("changes"))[0]).toMatchObject({ files: 2, added: 1, removed: 1 });
    await shell("mv c d");
    expect(told(await list(LAST))).toEqual(["renamed c → d +0 -0"]);
    expect(told(await list())).toEqual(["renamed a → d +1 -1", "renamed src/b → lib/b +0 -0"]);
    expect(await changedLines((await list())[0])).toEqual(["-one", "+ONE"]);
  });

  test("is a rename in the patch, which git applies", async () => {
    const { box, thread, shell } = await reviewing();
    box.write("a", LINES).write("é x", "y\n").write("bin", "\0\x01").write("run", "r\n");
    fs.cpSync(box.ws, box.out, { recursive: true });
    await shell("mv a b; sed -i s/one/ONE/ b; mv 'é x' 'é y'; mv bin data; printf 2 >> data; mv run go; chmod +x go");
    const { stdout, stderr } = await box.tiller(["diff", thread.id]);
    expect([stdout.match(/^rename from/gm).length, stdout.includes("-nine"), stderr]).toEqual([4, false, ""]);
    execFileSync("git", ["apply"], { cwd: box.out, input: stdout });
    fs.rmSync(box.path("../out/command"));
    expect([filesIn(box.out), sh(box, "find go -perm -100", box.out)]).toEqual([filesIn(box.ws), "go"]);
  });

  test("keeps its name when a hunk is reverted, and loses it when the file is", async () => {
    const { box, shell, list, revert } = await reviewing();
    box.write("a", LINES);
    await shell("mv a b; sed -i 's/one/ONE/; s/nine/NINE/' b");
    await revert([{ ...(await list())[0], hunks: [0] }]);
    expect(filesIn(box.ws)).toEqual({ b: LINES.replace("nine", "NINE") });
    expect(told(await list(LAST))).toEqual(["renamed a → b +1 -1"]);
    expect(await revert(await list(LAST), LAST)).toMatchObject([{ path: "b", status: "reverted" }]);
    expect(filesIn(box.ws)).toEqual({ a: LINES });
  });

  test("that the user has built on is left whole, until they overwrite", async () => {
    const { box, shell, list, revert } = await reviewing();
    box.write("a", LINES);
    await shell("mv a b; echo x > c");
    box.write("b", `${LINES}mine\n`);
    const files = await list();
    expect(await revert(files)).toMatchObject([{ status: "conflict" }, { status: "reverted" }]);
    expect(filesIn(box.ws)).toEqual({ b: `${LINES}mine\n` });
    await revert([{ ...files[0], overwrite: true }]);
    expect(filesIn(box.ws)).toEqual({ a: LINES });
  });
});

describe("the last turn", () => {
  test("has no files if it changed none, and nor has a thread with no turn", async () => {
    const { thread, shell, list } = await reviewing();
    expect(await list(LAST)).toEqual([]);
    await shell("echo x > a");
    await thread.turn("hello");
    expect([await list(LAST), told(await list())]).toEqual([[], ["created a +1 -0"]]);
  });

  test.each([
    ["in the whole thread's view", ({ list, revert }) => list().then(([a]) => revert([{ ...a, hunks: [0] }]))],
    ["by hand", ({ box }) => box.write("a", box.read("a").replace("ONE", "one"))],
  ])("lacks a hunk that was reverted %s, and the rest can be reverted there", async (_, takeBack) => {
    const world = await reviewing();
    const { box, shell, list, revert } = world;
    box.write("a", LINES);
    await shell("sed -i 's/one/ONE/; s/nine/NINE/' a");
    await takeBack(world);
    box.write("a", box.read("a").replace("five", "mine"));
    const files = await list(LAST);
    expect(told(files)).toEqual(["changed a +1 -1"]);
    await revert([{ ...files[0], hunks: [0] }], LAST);
    expect([box.read("a"), told(await list(LAST))]).toEqual([LINES.replace("five", "mine"), ["reverted a +0 -0"]]);
  });

  test("is reverted by a rewind to before an earlier one, and stands again when that is undone", async () => {
    const { box, thread, shell, list, revert } = await reviewing();
    box.write("a", LINES);
    await shell("sed -i s/one/1/ a; echo x > b");
    await shell("sed -i s/1/I/ a; echo y >> b");
    await revert(await list());
    expect(told(await list(LAST))).toEqual(["reverted a +0 -0", "reverted b +0 -0"]);
    const restore = { type: "entry", entryId: (await thread.entries("restore"))[0].id };
    await revert(await list(restore), restore);
    expect(told(await list(LAST))).toEqual(["changed a +1 -1", "changed b +1 -0"]);
  });

  test("is the same change after an edit elsewhere in the file, and says so after one in the same place", async () => {
    const { box, thread, shell, list } = await reviewing();
    box.write("a", LINES);
    await shell("sed -i s/one/ONE/ a");
    const [file] = await list(LAST);
    const notes = async () => (await thread.call("changes_compare", { scope: LAST, file })).notes;
    box.write("a", box.read("a").replace("nine", "mine"));
    expect([await list(LAST), await notes()]).toEqual([[file], []]);
    box.write("a", box.read("a").replace("ONE", "mine"));
    expect(await notes()).toEqual([expect.stringContaining("changed again since")]);
  });
});

test("tiller diff still gives a change that was taken back by hand, and says so", async () => {
  const { box, thread, shell } = await reviewing();
  await shell("echo x > a");
  fs.rmSync(box.path("a"));
  expect(await box.tiller(["diff", thread.id])).toMatchObject({
    stdout: expect.stringContaining("+x"),
    stderr: expect.stringContaining("a no longer has all of this change"),
  });
});

test("a thread's summary has the net size of its changes, which listing reads from no checkpoint", async () => {
  const { box, core, thread, shell, list, revert } = await reviewing();
  const size = async (core) => (await core.call("threads_list"))[0].changed;
  box.write("a", LINES);
  await thread.turn("hello");
  expect(await size(core)).toBeNull();
  await shell("sed -i s/one/1/ a; echo x > b");
  await shell("sed -i s/1/I/ a");
  expect(await size(core)).toEqual({ files: 2, added: 2, removed: 1 });
  await revert([(await list())[1]]);
  await thread.until((state) => state.summary.changed?.files === 1);
  const again = await restart(thread);
  fs.rmSync(`${box.data}/checkpoints`, { recursive: true });
  expect(await size(again.core)).toEqual({ files: 1, added: 1, removed: 1 });
});

test("the thread's size follows what git took back, and a reverted rename counts as one file", async () => {
  const go = ({ fs, ws }) => {
    fs.renameSync(`${ws}/old`, `${ws}/new`);
    fs.writeFileSync(`${ws}/b`, "changed\n");
  };
  const { box, thread } = await start({ turns: { go } });
  box.write("old", "1\n2\n3\n").write("b", "b\n");
  await thread.turn("go");
  box.write("b", "b\n");
  const scope = { type: "since", entryId: 0 };
  const renamed = (await thread.call("changes_list", { scope })).find(({ status }) => status === "renamed");
  expect((await thread.state()).summary.changed).toEqual({ files: 1, added: 0, removed: 0 });
  await thread.call("changes_revert", { scope, files: [{ id: renamed.id, path: renamed.path }] });
  expect(await thread.texts("restore")).toEqual([expect.stringMatching(/^You reverted (old|new)\.$/)]);
});
