// How a call ended, which each real agent tells in its own way.

import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";
import { AGENTS, install, modelOf } from "./recipes.js";

test.each(AGENTS)("%s: a failed command, a stopped one and an unanswered question look like that", async (agent) => {
  const box = await install(new Sandbox(), agent);
  const thread = await new Core(box).newThread(modelOf(agent));
  const last = async () => (await thread.entries("tool")).at(-1);

  await thread.send("run touch failing; sh -c 'exit 3'");
  await thread.decide("allow_once");
  await thread.ended();
  // Gemini CLI and Vibe send the same for every exit status.
  if (!["gemini", "vibe"].includes(agent)) expect.soft(await last()).toMatchObject({ status: "failed" });

  await thread.send("run touch unanswered");
  await thread.decision();
  await thread.call("agent_cancel");
  await thread.ended();
  expect.soft(await last()).toMatchObject({ status: "stopped", verdict: { outcome: "withdrawn" } });

  await thread.send("run touch begun; tail -f begun");
  await thread.decide("allow_once");
  await expect.poll(() => box.read("begun")).toBe("");
  await thread.call("agent_cancel");
  await thread.ended();
  expect(["completed", "failed"]).not.toContain((await last()).status);
});
