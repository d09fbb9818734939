// Checkpoints that are damaged or do not fit, and writes that fail.

import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Core, start } from "../support/core.js";
import { Disk } from "../support/disk.js";
import { Sandbox } from "../support/sandbox.js";

const change = ({ tool, fs, ws, params }) => {
  const path = `${ws}/${params.prompt.at(-1).text}`;
  tool({ toolCallId: path, kind: "edit", status: "in_progress", locations: [{ path }] });
  fs.writeFileSync(path, "changed\n");
  tool({ toolCallId: path, status: "completed" });
};
const turns = { a: change, b: change };

async function afterOneTurn() {
  const box = new Sandbox().mock({ turns }).write("a", "first\n").write("b", randomBytes(3e4).toString("hex"));
  const { id } = JSON.parse((await box.tiller(["run", "--json", "--model", "acp:mock", "a"])).stdout.split("\n")[0]);
  const [folder] = fs.readdirSync(join(box.data, "checkpoints"));
  const database = join(box.data, "checkpoints", folder, "checkpoints.db");
  const damage = (how) => fs.writeFileSync(database, how(fs.readFileSync(database)));
  return { box, id, damage, turn: (text) => box.tiller(["run", "--thread", id, text]) };
}

test.each([
  ["emptied", (bytes) => bytes.subarray(0, 0)],
  ["cut short", (bytes) => bytes.subarray(0, bytes.length / 2)],
  ["zeroed at the start", (bytes) => bytes.fill(0, 0, 100)],
  ["overwritten after the first page", (bytes) => bytes.fill(0xff, 4096)],
])("checkpoints that were %s are set aside, once, and the next turn can be undone", async (_, how) => {
  const { box, id, damage, turn } = await afterOneTurn();
  const before = box.read("b");
  damage(how);
  expect(await turn("b")).toMatchObject({ status: 0, stderr: expect.stringMatching(/were damaged.*damaged\.db/) });
  expect(await box.tiller(["undo", id])).toMatchObject({ status: 0, stdout: "Reverted b\n" });
  expect(box.read("b")).toBe(before);
  expect((await turn("hello")).stderr).not.toContain("damaged");
});

test("an undo says that the checkpoints are damaged", async () => {
  const { box, id, damage } = await afterOneTurn();
  damage((bytes) => bytes.fill(0, 0, 100));
  expect(await box.tiller(["undo", id])).toMatchObject({ status: 1, stderr: expect.stringContaining("are damaged") });
});

test("one damaged copy costs only the turn that needs it", async () => {
  const { box, id, damage, turn } = await afterOneTurn();
  // The large file's copy fills the last pages.
  damage((bytes) => bytes.fill(0, bytes.length - 6000, bytes.length - 5000));
  const before = box.read("b");
  await turn("b");
  expect((await box.tiller(["undo", id])).status).toBe(1);
  box.write("b", before);
  expect((await turn("b")).stderr).toContain("were damaged");
  expect([(await box.tiller(["undo", id])).status, box.read("b")]).toEqual([0, before]);
  expect((await box.tiller(["diff", id])).stdout).toContain("-first\n+changed\n");
});

test("a checkpoint that does not fit gives its room back, the turn goes on, and an undo says why it cannot work", async () => {
  const box = new Sandbox().mock({ turns });
  const disk = await Disk.under(box, "20m");
  for (let file = 0; file < 24; file++) box.write(`large/${file}`, randomBytes(1 << 20));
  const thread = await new Core(box).newThread();
  const free = disk.freeBytes();
  expect(await thread.turn("a")).toEqual({ type: "ended", stopReason: "end_turn" });
  expect(await thread.texts("notice")).toEqual([expect.stringMatching(/has no room.*cannot be listed or undone/)]);
  expect(disk.freeBytes()).toBeGreaterThan(free - (2 << 20));
  expect(await box.tiller(["undo", thread.id])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/was not recorded.*has no room/),
  });

  fs.rmSync(box.path("large"), { recursive: true });
  await thread.turn("b");
  expect(await box.tiller(["undo", thread.id])).toMatchObject({ status: 0, stdout: "Reverted b\n" });
});

test("a write that fails leaves none of the folders that were made for it", async () => {
  const go = async ({ write, say, ws }) =>
    say((await write(`${ws}/kept/d/e/${"n".repeat(300)}`, "text")).error.message);
  const { box, thread } = await start({ turns: { go }, settings: { writePolicy: "direct" } });
  fs.mkdirSync(box.path("kept"));
  expect(await thread.say("go")).toContain("too long");
  expect(fs.readdirSync(box.ws, { recursive: true })).toEqual(["kept"]);
});
