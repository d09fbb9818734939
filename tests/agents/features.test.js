// What each real agent offers beyond chat, as Tiller presents it.

import { expect, test } from "vitest";
import { Core, restart } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";
import { install, modelOf } from "./recipes.js";

const OFFERS = {
  gemini: { models: true },
  opencode: { models: true, imports: true },
  opencode2: { models: true, imports: true },
  qwen: { plans: true, imports: true },
  claude: { models: true, plans: true, imports: true, screen: true },
  codex: { models: true, plans: true, imports: true, screen: true },
  copilot: { imports: true },
  vibe: { models: true, plans: true, imports: true },
  "fast-agent": { imports: true, screen: true, oneMode: true },
};

/** Runs a turn, allowing whatever it asks. */
async function allowing(thread, text) {
  await thread.send(text);
  while ((await thread.until(({ turn, decisions }) => (turn.phase === "idle" ? "done" : decisions[0]))) !== "done") {
    await thread.decide("allow_once");
  }
}

/** A second home knows nothing of the conversation, as if it had been begun in the agent's own command line. */
async function importElsewhere({ core }, agent) {
  await core.quit();
  core.box.env.TILLER_HOME = `${core.box.data}-2`;
  const thread = await new Core(core.box).newThread(modelOf(agent));
  const [session] = (await thread.call("agent_sessions")).sessions;
  await thread.call("thread_import", { sessionId: session.id, title: session.title });
  expect((await thread.texts("user"))[0]).toContain("remember plum");
  expect(await thread.say("recall")).toContain("You told me: plum");
  return thread;
}

test.each(Object.entries(OFFERS))("%s: commands, plans, its shell, modes, models and import", async (agent, offers) => {
  const box = await install(new Sandbox(), agent);
  let thread = await new Core(box).newThread(modelOf(agent));
  expect(await thread.say("remember plum")).toContain("Noted.");
  await expect.poll(async () => (await thread.open()).session.commands.length).toBeGreaterThan(0);

  await allowing(thread, `run echo made > ${box.path("made.txt")}; echo printed`);
  expect((await thread.entries()).at(-1)).toMatchObject({ kind: "changes", files: 1, doubtful: 0 });
  if (offers.screen) expect((await thread.screen()).text).toContain("printed");
  if (offers.plans) {
    await allowing(thread, "plan read, write");
    expect((await thread.entries("plan"))[0].items.map((item) => item.text)).toEqual(["read", "write"]);
  }

  if (offers.imports) thread = await importElsewhere(thread, agent);

  const option = async (category) => (await thread.open()).session.options.find((each) => each.category === category);
  const chosen = {};
  for (const category of [offers.models && "model", !offers.oneMode && "mode"].filter(Boolean)) {
    const { id, value, choices } = await option(category);
    chosen[category] = choices.find((choice) => choice.value !== value).value;
    await thread.call("agent_set_option", { optionId: id, value: chosen[category] });
  }
  thread = await restart(thread);
  expect(await thread.turn("say hi")).toMatchObject({ type: "ended" });
  for (const [category, value] of Object.entries(chosen)) expect((await option(category)).value).toBe(value);
  expect((await thread.entries("notice")).filter(({ text }) => /could not be set|not know/.test(text))).toEqual([]);
});

test("claude: a model that a resumed session lists by its full id stays chosen, with no warning", async () => {
  let thread = await new Core(await install(new Sandbox(), "claude")).newThread(modelOf("claude"));
  await thread.say("say hi");
  await thread.call("agent_set_option", { optionId: "model", value: "fable" });
  await thread.say("say hi");
  for (const _ of ["once", "twice"]) {
    thread = await restart(thread);
    await thread.say("say hi");
  }
  expect((await thread.open()).session.options.find(({ id }) => id === "model").value).toContain("fable");
  expect(await thread.texts("notice")).toEqual([]);
});
