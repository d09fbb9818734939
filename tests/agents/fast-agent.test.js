// What fast-agent does unlike the others: it asks before it announces a call, and keeps its sessions in the project.

import { expect, test } from "vitest";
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
