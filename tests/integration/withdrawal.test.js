// What becomes of an agent's threads when it is disabled, removed or uninstalled.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addRemote, serve } from "../remote/network.js";
import { Core, start } from "../support/core.js";
import { Registry } from "../support/registry.js";
import { ROOT, Sandbox } from "../support/sandbox.js";

const running = (box) => box.processes().filter(({ command }) => /^\S*node .*agent\.mjs/.test(command));
const turns = {
  work: async ({ say, signal }) => {
    say("working");
    await signal("done");
  },
};

test("a disabled agent ends at once, answers no more, and goes on with its thread once it is enabled", async () => {
  const { box, thread } = await start();
  await thread.say("one");
  box.mock({ settings: { enabled: false } });
  await expect.poll(() => running(box)).toEqual([]);
  expect((await thread.turn("two")).message).toContain("is disabled");
  box.mock();
  expect(await thread.say("three")).toBe("You said: three");
  expect([box.prompts(), box.sent("session/resume").length]).toEqual([[["one"], ["three"]], 1]);
});

test("a message that is sent right after the agent was removed does not reach it", async () => {
  const { box, thread } = await start({ capabilities: {} });
  await thread.say("one");
  box.write(join(box.data, "settings.json"), "{}");
  expect((await thread.turn("two")).message).toContain('There is no agent "mock"');
  expect(box.prompts()).toEqual([["one"]]);
});

test("removing an agent stops its running turn, even if it takes no notice", async () => {
  const { box, core, thread } = await start({ turns });
  await thread.send("work");
  await expect.poll(() => thread.texts("agent")).toEqual(["working"]);
  await core.call("settings_remove_agent", { id: "mock" });
  expect(await thread.ended()).toEqual({ type: "failed", message: "mock was stopped because it was removed." });
  await expect.poll(() => running(box)).toEqual([]);
});

test("a mistake in the settings stops nothing", async () => {
  const { box, thread } = await start();
  await thread.say("one");
  box.write(join(box.data, "settings.json"), '{"agents": [');
  expect([await thread.say("two"), box.sent("initialize").length]).toEqual(["You said: two", 1]);
});

test.each([
  ["is removed", (core) => core.call("settings_remove_agent", { id: "far" }), "it was removed"],
  ["loses its local access", (core, url) => addRemote(core.box, url), "its access was changed"],
])("a remote agent that %s loses its link in the middle of a turn", async (_, withdraw, why) => {
  const far = new Sandbox().mock({ turns });
  const url = `ws://127.0.0.1:${(await serve(far)).port}`;
  const core = new Core(addRemote(new Sandbox(), url, { localAccess: true }));
  const thread = await core.newThread("acp:far");
  await thread.send("work");
  await expect.poll(() => thread.texts("agent")).toEqual(["working"]);
  await withdraw(core, url);
  expect((await thread.ended()).message).toContain(why);
  expect((await thread.state()).connection).toBeNull();
  await expect.poll(() => running(far)).toEqual([]);
});

test("an agent ends when it is uninstalled from the registry, and does not answer once its program is gone", async () => {
  const box = new Sandbox();
  const registry = await Registry.start(box);
  registry.offerBinary("a", Buffer.from(registry.program));
  const core = new Core(box);
  await core.call("registry_list", { refresh: true });
  await core.call("registry_install", { id: "a" });
  await (await core.newThread("acp:a")).say("one");
  await core.call("registry_remove", { id: "a" });
  await expect.poll(() => running(box)).toEqual([]);

  const command = join(box.out, "own");
  box.write(command, registry.program, { mode: 0o755 });
  box.agent({ id: "mock", command, args: registry.launch.args, env: { MOCK: join(ROOT, "tests/mock/agent.mjs") } });
  const thread = await core.newThread();
  await thread.say("two");
  rmSync(command);
  expect((await thread.turn("three")).message).toContain("was not found");
});

test("a new thread gets the agent that was used last among those that are left", async () => {
  const box = new Sandbox().mock({ id: "first" }).mock({ id: "second" });
  const core = new Core(box);
  for (const id of ["first", "second"]) await (await core.newThread(`acp:${id}`)).say("hi");
  const next = async () => (await core.call("thread_create", { cwd: box.ws })).model;
  expect(await next()).toBe("acp:second");
  await core.call("settings_remove_agent", { id: "second" });
  expect(await next()).toBe("acp:first");
  await core.call("settings_remove_agent", { id: "first" });
  expect(await next()).toBeNull();
  expect((await box.tiller(["run", "hi"])).stderr).toContain("Choose an agent with --model");
});
