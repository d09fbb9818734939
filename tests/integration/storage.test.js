// How much room the database takes, and what is rescued of a damaged one.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Core, start } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";

const PAGE = 4096;
const database = (box) => join(box.data, "tiller.db");
const sqlite = (box, input) => execFileSync("sqlite3", [database(box)], { input, encoding: "utf8" });
const size = (box) =>
  ["", "-wal"].reduce((sum, end) => sum + (fs.statSync(database(box) + end, { throwIfNoEntry: false })?.size ?? 0), 0);

function overwrite(box, change) {
  fs.writeFileSync(database(box), change(fs.readFileSync(database(box))));
}

test("an edit of a large file costs about its own size, and its diff is whole, in a branch too", async () => {
  const edit = async ({ read, write, ws }) => {
    for (let line = 0; line < 30; line++) {
      const { content } = (await read(`${ws}/big`)).result;
      await write(`${ws}/big`, content.replace(`line ${line * 100} `, "changed "));
    }
  };
  const { box, core, thread } = await start({ turns: { edit }, settings: { writePolicy: "direct" } });
  const text = Array.from({ length: 3000 }, (_, line) => `line ${line} ${"é".repeat(15)}\n`).join("");
  box.write("big", text);
  await thread.turn("edit");
  await thread.turn("more");
  const last = (await thread.entries("tool")).at(-1).id;
  const changed = [`-2901 line 2900 ${"é".repeat(15)}`, `+2901 changed ${"é".repeat(15)}`];
  expect(await thread.changedLines(last)).toEqual(changed);
  const stored = sqlite(box, "SELECT sum(pgsize) FROM dbstat WHERE name IN ('texts', 'details')");
  expect(Number(stored)).toBeLessThan(1.5 * Buffer.byteLength(text));

  const branch = await thread.call("thread_branch", { entryId: (await thread.entries("user")).at(-1).id });
  await thread.call("thread_delete");
  expect(await core.thread(branch.id).changedLines(last)).toEqual(changed);
});

test("deleting a thread gives its room back", async () => {
  const long = ({ tool }) => tool({ content: [{ type: "content", content: { type: "text", text: "x".repeat(4e6) } }] });
  const box = new Sandbox().mock({ turns: { long } });
  const core = new Core(box);
  const kept = await core.newThread();
  await kept.turn("hello");
  const thread = await core.newThread();
  await thread.turn("long");
  expect(size(box)).toBeGreaterThan(4e6);
  await thread.call("thread_delete");
  expect(size(box)).toBeLessThan(4e5);
  expect([await kept.say("again"), sqlite(box, "PRAGMA integrity_check(entries)")]).toEqual([
    "You said: again",
    "ok\n",
  ]);
});

test("an emptied database is reported once, and what its log still holds is rescued", async () => {
  const { box, core, thread } = await start();
  await thread.turn("hello");
  await core.kill();
  fs.truncateSync(database(box));
  const rescued = await box.tiller(["show", thread.id]);
  expect(rescued.stderr).toMatch(/database was emptied.*1 thread could be rescued/);
  expect(rescued.stdout).toContain("You said: hello");

  await box.stopService();
  fs.truncateSync(database(box));
  expect((await box.tiller(["threads"])).stderr).toMatch(/database was emptied.*no thread could be rescued/);
  expect((await box.tiller(["threads"])).stderr).not.toContain("emptied");
});

test.each([100, PAGE])("a database whose first %i bytes are zeroed is rescued whole", async (length) => {
  const box = new Sandbox().mock();
  await box.tiller(["run", "--model", "acp:mock", "hello"]);
  await box.stopService();
  overwrite(box, (bytes) => bytes.fill(0, 0, length));
  const core = new Core(box);
  expect((await core.call("app_start")).warning).toMatch(/was damaged.*1 thread could be rescued\.$/);
  const [{ id }] = await core.call("threads_list");
  expect(await core.thread(id).texts("agent")).toEqual(["You said: hello"]);
});

test("the pages between two damaged ones are rescued", async () => {
  const long = ({ tool }) => {
    for (let step = 1; step <= 200; step++)
      tool({ toolCallId: `${step}`, title: `Step ${step}.`, status: "completed" });
  };
  const { box, core, thread } = await start({ turns: { long } });
  await thread.turn("long");
  await core.quit();
  sqlite(box, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE);");
  for (const step of [50, 150]) {
    overwrite(box, (bytes) => {
      const from = Math.floor(bytes.indexOf(`"label":"Step ${step}."`) / PAGE) * PAGE;
      return bytes.fill(0xff, from, from + PAGE);
    });
  }
  expect((await box.tiller(["show", thread.id])).stderr).toContain("Start Tiller again");
  const entries = await new Core(box).thread(thread.id).entries();
  expect([25, 50, 100, 150, 200].map((id) => entries[id].label)).toEqual([
    "Step 25.",
    undefined,
    "Step 100.",
    undefined,
    "Step 200.",
  ]);
});
