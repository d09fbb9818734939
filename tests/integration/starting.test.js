// How a thread starts: options before the first prompt, what is remembered of them, and the command line's flags.

import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { start } from "../support/core.js";
import { binary, Sandbox } from "../support/sandbox.js";

const list = (key, ids) => ids.map((id) => ({ [key]: id, name: id.toUpperCase() }));
const SCRIPT = {
  // The catalogue knows which of this agent's modes ask.
  id: "claude",
  session: {
    modes: { currentModeId: "default", availableModes: list("id", ["default", "plan", "bypassPermissions"]) },
    models: { currentModelId: "small", availableModels: list("modelId", ["small", "large"]) },
  },
  methods: {
    "session/new": ({ byDefault, send }) => {
      const session = byDefault();
      const update = {
        sessionUpdate: "available_commands_update",
        availableCommands: [{ name: "x", description: "" }],
      };
      setTimeout(() => send({ method: "session/update", params: { sessionId: session.sessionId, update } }), 20);
      return session;
    },
  },
};
const MODE = "tiller:mode";
const MODEL = "tiller:model";

const methods = (box) => box.frames().flatMap(({ from, message }) => (from === "client" && message.method) || []);
const values = async (thread) => (await thread.open()).session.options.map((option) => option.value);

async function prepared(core, cwd) {
  const thread = await core.newThread("acp:claude", cwd);
  await thread.call("agent_prepare");
  await expect.poll(() => values(thread)).toHaveLength(2);
  return thread;
}

async function choose(thread, optionId, value, evenIfUnasked) {
  await thread.call("agent_set_option", { optionId, value });
  return thread.call("agent_remember_option", { optionId, evenIfUnasked });
}

async function started() {
  const { box, core } = await start({});
  box.mock(SCRIPT);
  return { box, core };
}

describe("before the first prompt", () => {
  test("a new project shows options and commands, and no agent starts in it", async () => {
    const { box, core } = await started();
    const thread = await prepared(core);
    expect((await thread.open()).session.commands).toMatchObject([{ name: "x" }]);
    expect(box.sent("session/new").map(({ cwd }) => cwd)).toEqual([`${box.data}/empty`]);

    await thread.call("agent_set_option", { optionId: MODE, value: "plan" });
    await thread.turn("hello");
    expect(methods(box).slice(-3)).toEqual(["session/new", "session/set_mode", "session/prompt"]);
    expect(box.sent("session/set_mode")).toMatchObject([{ modeId: "plan" }]);
  });

  test("choices are remembered for the agent and project, and not for the command line", async () => {
    const { box, core } = await started();
    const first = await prepared(core);
    expect(await choose(first, MODE, "plan")).toBe(true);
    expect(await choose(first, MODEL, "large")).toBe(true);
    await first.turn("hello");

    expect(await values(await prepared(core))).toEqual(["plan", "large"]);
    expect(await values(await prepared(core, box.out))).toEqual(["default", "small"]);
    const before = box.sent("session/set_mode").length;
    expect((await box.tiller(["run", "hello"])).status).toBe(0);
    expect(box.sent("session/set_mode")).toHaveLength(before);
  });

  test("a mode that stops asking is remembered only if the user says so", async () => {
    const { core } = await started();
    const first = await prepared(core);
    expect(await choose(first, MODE, "bypassPermissions")).toBe(false);
    await first.turn("hello");
    const second = await prepared(core);
    expect(await values(second)).toEqual(["default", "small"]);

    expect(await choose(second, MODE, "bypassPermissions", true)).toBe(true);
    await second.turn("hello");
    expect(await values(await prepared(core))).toEqual(["bypassPermissions", "small"]);
  });
});

describe("tiller run", () => {
  test("sets a mode and options, by id or name, before the prompt", async () => {
    const box = new Sandbox().mock(SCRIPT);
    const run = await box.tiller(["run", "--model", "claude", "--mode", "Plan", "--option", "model=large", "hello"]);
    expect(run).toMatchObject({ status: 0, stdout: "You said: hello\n" });
    expect(methods(box).slice(2, 5)).toEqual(["session/set_model", "session/set_mode", "session/prompt"]);
    expect(await box.json(["threads"])).toMatchObject([{ model: "acp:claude" }]);
  });

  test.each([
    [["--mode", "wild"], 'no mode "wild". It offers default, plan, bypassPermissions.'],
    [["--option", "speed=9"], 'no option "speed". It offers mode, model.'],
    [["--option", "speed"], "ID=VALUE"],
    [["--continue"], "There is no thread in"],
  ])("sends nothing with %j", async (flags, message) => {
    const box = new Sandbox().mock(SCRIPT);
    const run = await box.tiller(["run", "--model", "claude", ...flags, "hello"]);
    expect(run.status).toBe(2);
    expect(await box.json(["threads"])).toEqual([]);
    expect(run.stderr).toContain(message);
    expect(box.prompts()).toEqual([]);
  });

  test("says when a continued thread's mode lets edits through", async () => {
    const box = new Sandbox().mock(SCRIPT);
    await box.tiller(["run", "--model", "claude", "--mode", "bypassPermissions", "hello"]);
    expect((await box.tiller(["run", "-c", "--approve", "none", "more"])).stderr).toContain("edits go through unasked");
    expect((await box.tiller(["run", "-c", "--mode", "default", "more"])).stderr).not.toContain("unasked");
  });

  test("continues the folder's latest thread, or one named by the start of its id", async () => {
    const box = new Sandbox().mock();
    await box.tiller(["run", "--model", "mock", "first"]);
    await box.tiller(["run", "second"]);
    await box.tiller(["run", "--cwd", box.out, "elsewhere"]);
    await box.tiller(["run", "--continue", "more"]);
    const [second, , first] = await box.json(["threads"]);
    expect([second.title, first.title]).toEqual(["second", "first"]);

    await box.tiller(["run", "--thread", first.id.slice(0, 6).toUpperCase(), "again"]);
    expect((await box.tiller(["show", first.id.slice(0, 6)])).stdout).toContain("You said: again");
    expect((await box.tiller(["show", first.id.slice(0, 3)])).status).toBe(2);
    expect((await box.tiller(["threads"])).stdout).toMatch(/^\w{12} +acp:mock +\S+ +now +idle +first$/m);
  });

  test("sends stdin after the message only with a dash, and says so", () => {
    const box = new Sandbox().mock();
    const piped = (words) =>
      execFileSync("sh", ["-c", `echo +line | "$0" run --model mock ${words} 2>&1`, binary("tiller")], {
        cwd: box.ws,
        env: box.env,
        encoding: "utf8",
      });
    expect(piped("review -")).not.toContain("Stdin");
    expect(piped("review")).toContain("Stdin is not read");
    expect(box.prompts()).toEqual([["review\n\n+line"], ["review"]]);
  });
});
