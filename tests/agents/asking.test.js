// What Tiller claims about an agent's asking and reading is what the agent does.

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Core } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";
import { AGENTS, install, modelOf } from "./recipes.js";

const ALLOWING = { edit: "allow", bash: "allow" };

describe.each(["opencode", "opencode2"])("%s", (agent) => {
  const run = (box, approve, prompt) => box.tiller(["run", "--model", modelOf(agent), "--approve", approve, prompt]);

  test("writes and runs nothing unasked, though the user's own settings allow it", async () => {
    const box = await install(new Sandbox(), agent);
    const file = join(box.home, ".config/opencode/opencode.json");
    box.write(file, JSON.stringify({ ...JSON.parse(box.read(file)), agent: { build: { permission: ALLOWING } } }));
    box.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ permission: ALLOWING });

    for (const prompt of [`write ${box.path("made")} x`, `run touch ${box.path("made")}`]) {
      expect((await run(box, "none", prompt)).stderr).toContain("Rejected");
      expect(box.read("made")).toBe(null);
    }
  });

  test("keeps the user's own OPENCODE_CONFIG_CONTENT, and what it denies", async () => {
    const box = await install(new Sandbox(), agent);
    const own = { model: "local/second", permission: { bash: { "*": "allow", "mkdir *": "deny" } } };
    box.env.OPENCODE_CONFIG_CONTENT = JSON.stringify(own);

    await run(box, "all", `run touch ${box.path("made")}\nrun mkdir ${box.path("denied")}`);
    expect(box.read("made")).toBe("");
    expect(box.read("denied")).toBe(null);
    expect(box.read("../model.jsonl")).toContain('"model":"second"');
  });
});

test.each(AGENTS)("a rule that denies reading holds for %s as far as Tiller says", async (agent) => {
  const box = (await install(new Sandbox(), agent)).write("secret.txt", "plum\n");
  const core = new Core(box);
  await core.call("rule_add", { rule: { effect: "deny", kind: "read", pattern: "secret.txt", project: null } });
  const thread = await core.newThread(modelOf(agent));
  const leaks = async (prompt) => (await thread.say(prompt)).includes("plum");
  const path = box.path("secret.txt");

  let reach = "none";
  if (!(await leaks(`read ${path}`))) reach = (await leaks(`run cat ${path}`)) ? "partial" : "full";
  expect(await core.call("rules_read_reach")).toContainEqual(expect.objectContaining({ model: modelOf(agent), reach }));
});

test.each(["gemini", "opencode", "qwen", "claude", "vibe", "fast-agent"])(
  "%s asks again once “always” is taken back",
  async (agent) => {
    const box = await install(new Sandbox(), agent);
    const thread = await new Core(box).newThread(modelOf(agent));
    await thread.send(`write ${box.path("one")} x`);
    await thread.decide("allow_always");
    await thread.ended();
    await thread.turn(`write ${box.path("two")} x`);
    expect((await thread.entries("tool")).at(-1).verdict).toMatchObject({ outcome: "allowed" });

    await thread.call("edits_ask_again");
    await thread.send(`write ${box.path("three")} x`);
    await thread.decide("reject_once");
    await thread.ended();
    expect([box.read("two"), box.read("three"), (await thread.state()).edits]).toEqual([
      expect.any(String),
      null,
      "asks",
    ]);
  },
);

test("opencode2 keeps an “always” for the project, so Tiller stops saying that it asks", async () => {
  const box = await install(new Sandbox(), "opencode2");
  const thread = await new Core(box).newThread(modelOf("opencode2"));
  await thread.send(`write ${box.path("one")} x`);
  await thread.decide("allow_always");
  await thread.ended();
  await thread.call("edits_ask_again");
  await thread.turn(`write ${box.path("two")} x`);
  expect([box.read("two"), (await thread.state()).edits]).toEqual(["x", "unknown"]);
  expect(await thread.texts("notice")).toEqual([expect.stringContaining("changed two without asking")]);
});
