import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { Core, restart, start } from "../support/core.js";
import { binary } from "../support/sandbox.js";

const announced = (core, part) =>
  core.events.filter(({ event }) => event === "news").flatMap(({ payload }) => payload[part]);

test("another client's thread is told of as it starts, when that client is killed, and when it is deleted", async () => {
  const { box, core } = await start({ turns: { wait: ({ signal }) => signal("never") } });
  const run = box.spawn(binary("tiller"), ["run", "--model", "acp:mock", "wait"], { stdio: "ignore" });
  const told = () => core.events.flatMap(({ payload }) => payload.changes ?? []).findLast(({ state }) => state)?.state;
  await expect.poll(told).toMatchObject({ fromTerminal: true, summary: { title: "wait", activity: "working" } });
  expect(await core.call("threads_running")).toEqual([]);
  run.kill("SIGKILL");
  await expect.poll(told).toMatchObject({ summary: { title: "wait", activity: "idle" } });
  const { id } = told().summary;
  const other = new Core(box).thread(id);
  const branch = await other.call("thread_branch", { entryId: 0 });
  await expect.poll(() => announced(core, "threads").at(-1)?.id).toBe(branch.id);
  await other.call("thread_delete");
  await expect.poll(() => announced(core, "deleted")).toEqual([id]);
});

test("pins, the archive and preferences outlast the process", async () => {
  const { core, thread } = await start();
  await thread.turn("hello");
  await thread.call("thread_set_pinned", { pinned: true });
  expect((await thread.state()).summary).toMatchObject({ pinned: true, archived: false });
  await thread.call("thread_set_archived", { archived: true });
  const preferences = { theme: "dark", zoom: 125, notifications: false, editor: "vim" };
  await core.call("preferences_set", { preferences });
  await expect(core.call("preferences_set", { preferences: { zoom: 5 } })).rejects.toThrow("from 50% to 200%");
  await expect(core.call("preferences_set", { preferences: { editor: '"a b' } })).rejects.toThrow("quote");
  const again = await restart(thread);
  expect(await again.core.call("threads_list")).toMatchObject([{ pinned: false, archived: true }]);
  expect(await again.core.call("app_start")).toMatchObject({ preferences });
});

test("a project that has moved is pointed to again, and its threads go on there with their diffs", async () => {
  const { box, core, thread } = await start({
    turns: { before: ({ fs, ws }) => fs.writeFileSync(`${ws}/a.txt`, "by the agent\n") },
  });
  box.write("a.txt", "mine\n");
  await thread.turn("before");
  const moved = join(box.root, "moved");
  fs.renameSync(box.ws, moved);
  expect(await core.call("projects_list")).toMatchObject([{ path: box.ws, missing: true }]);
  await core.call("project_open", { path: moved });
  await core.call("project_move", { path: box.ws, to: moved });
  expect(await core.call("projects_list")).toMatchObject([{ path: moved, missing: false }]);
  expect(await thread.turn("after")).toMatchObject({ type: "ended" });
  expect(await thread.texts("user")).toEqual(["before", "after"]);
  const opened = box.frames().filter(({ message }) => message.params?.cwd);
  expect(opened.at(-1).message.params.cwd).toBe(moved);
  expect(box.prompts().at(-1)[0]).toContain(`working folder is now ${moved}`);
  const diff = box.spawn(binary("tiller"), ["diff", thread.id], { cwd: moved });
  expect(await text(diff.stdout)).toContain("-mine\n+by the agent");
});

test("a path reaches the editor as one argument, whatever it holds", async () => {
  const { box, core, thread } = await start();
  const editor = join(box.out, "my editor");
  const path = "-a $(b) {line}.txt";
  box.write(editor, `#!/bin/sh\nprintf '%s\\n' "$@" > "${box.out}/arguments"\n`, { mode: 0o755 }).write(path, "");
  await core.call("preferences_set", { preferences: { editor: "no-such-editor" } });
  await expect(thread.call("editor_open", { path })).rejects.toThrow("“no-such-editor” was not found");
  await core.call("preferences_set", { preferences: { editor: `"${editor}" --goto {path}:{line}` } });
  await expect(thread.call("editor_open", { path: "absent.rs" })).rejects.toThrow("There is no file");
  await thread.call("editor_open", { path, line: 12 });
  await expect.poll(() => box.read("../out/arguments")).toBe(`--goto\n${box.path(path)}:12\n`);
});

test("a file that is no database is set aside whole, and Tiller starts afresh", async () => {
  const { box, core } = await start();
  await core.quit();
  const rubbish = "not a database\n".repeat(500);
  box.write(join(box.data, "tiller.db"), rubbish);
  const { warning } = await new Core(box).call("app_start");
  expect(box.read(/kept as (.*\.db);/.exec(warning)[1])).toBe(rubbish);
  expect(await box.tiller(["run", "--model", "acp:mock", "hello"])).toMatchObject({ status: 0 });
});

test("damage deep in the database is reported, and the next start that has it alone rescues all else", async () => {
  const long = ({ tool }) => {
    for (let step = 1; step <= 100; step++)
      tool({ toolCallId: `${step}`, title: `Step ${step}.`, status: "completed" });
  };
  const { box, core, thread } = await start({ turns: { long } });
  await thread.turn("long");
  const other = await core.newThread();
  await other.turn("hello");
  await core.quit();
  const path = join(box.data, "tiller.db");
  execFileSync("sqlite3", [path, "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"]);
  const bytes = fs.readFileSync(path);
  const page = 4096;
  const from = Math.floor(bytes.indexOf('"label":"Step 60."') / page) * page;
  fs.writeFileSync(path, bytes.fill(0xff, from, from + page));

  const first = new Core(box);
  await expect(first.thread(thread.id).entries()).rejects.toThrow("Start Tiller again");
  await first.disconnect();
  const second = new Core(box);
  const { warning } = await second.call("app_start");
  expect(warning).toMatch(/2 threads could be rescued, but for \d\d messages/);
  expect(fs.readFileSync(/kept as (.*\.db);/.exec(warning)[1]).equals(bytes)).toBe(true);
  const entries = await second.thread(thread.id).entries();
  expect([1, 60, 100].map((id) => entries[id].label ?? entries[id].text)).toEqual([
    "Step 1.",
    "This entry was lost when the database was damaged.",
    "Step 100.",
  ]);
  expect(await second.thread(other.id).say("again")).toBe("You said: again");
  expect(await second.call("search", { query: "said hello" })).toHaveLength(1);
});

test("a new thread is born neither archived nor pinned, and a message takes a thread out of the archive", async () => {
  const { core, thread } = await start();
  await thread.call("thread_set_archived", { archived: true });
  await (await core.newThread()).call("thread_set_pinned", { pinned: true });
  expect(await core.call("thread_create", { cwd: core.box.ws })).toMatchObject({ archived: false, pinned: false });
  await thread.turn("hello");
  expect((await thread.state()).summary.archived).toBe(false);
  expect(await core.call("threads_list")).toMatchObject([{ id: thread.id, archived: false }, { pinned: true }]);
});
