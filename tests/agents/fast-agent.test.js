// What fast-agent does unlike the others: it asks before it announces a call, and keeps its sessions in the project.

import { expect, test } from "vitest";
import { addRemote, serve } from "../remote/network.js";
import { Core } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";
import { install, modelOf } from "./recipes.js";

test("a call that its model did not stream has one card", async () => {
  const box = await install(new Sandbox(), "fast-agent");
  box.env.FAST_AGENT_MODEL = "passthrough";
  const thread = await new Core(box).newThread(modelOf("fast-agent"));
  for (const file of ["one", "two"]) {
    await thread.send(`***CALL_TOOL execute {"command": "touch ${file}"}`);
    await thread.decide("allow_once");
    await thread.ended();
  }
  const allowed = { status: "completed", verdict: { outcome: "allowed" } };
  expect(await thread.entries("tool")).toMatchObject([
    { command: "touch one", ...allowed },
    { command: "touch two", ...allowed },
  ]);
});

test("an edit can be altered before it is written", async () => {
  const box = (await install(new Sandbox(), "fast-agent")).write("a.txt", "old\n");
  const thread = await new Core(box).newThread(modelOf("fast-agent"));
  await thread.send(`write ${box.path("a.txt")} theirs\\n`);
  await thread.decide("allow_once", { content: "mine\n" });
  await thread.ended();
  expect(box.read("a.txt")).toBe("mine\n");
});

test("its own folder is no change of a turn, outlasts an undo, and is protected", async () => {
  const box = await install(new Sandbox(), "fast-agent");
  const run = (...args) => box.tiller(["run", "--approve", "edits", ...args]);
  await run("--model", modelOf("fast-agent"), `write ${box.path("a.txt")} x\nremember plum`);
  const [{ id }] = await box.json(["threads"]);
  expect((await box.json(["show", id])).filter(({ kind }) => kind === "changes")).toMatchObject([{ files: 1 }]);
  expect((await box.tiller(["undo", id])).status).toBe(0);
  expect(box.read("a.txt")).toBe(null);
  expect((await run("--thread", id, "recall")).stdout).toContain("You told me: plum");

  // It keeps there which tools need no asking.
  expect((await run("--thread", id, `write ${box.path(".fast-agent/auths.md")} x`)).stderr).toContain("Rejected");
  expect(box.read(".fast-agent/auths.md")).toBe(null);
});

test.each([
  [true, "asks"],
  [false, "unknown"],
])(
  "behind tiller serve with localAccess %s, Tiller says “%s”, and that is what it does",
  async (localAccess, edits) => {
    const box = await install(new Sandbox(), "fast-agent");
    const { port } = await serve(box, { id: "fast-agent" });
    const thread = await new Core(addRemote(box, `ws://127.0.0.1:${port}`, { localAccess })).newThread("acp:far");
    await thread.send(`write ${box.out}/made x`);
    if (localAccess) await thread.decide("reject_once");
    await thread.ended();
    expect([(await thread.state()).edits, box.read(`${box.out}/made`)]).toEqual([edits, localAccess ? null : "x"]);
  },
);
