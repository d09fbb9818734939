import { renameSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { Core, start } from "../support/core.js";
import { binary, Sandbox } from "../support/sandbox.js";

test("threads of a project share a process, and an open question stalls no other thread", async () => {
  const { box, core, thread } = await start({ turns: { ask: async ({ ask, say }) => say(await ask()) } });
  await thread.send("ask");
  await thread.decision();
  expect(await (await core.newThread()).say("hi")).toBe("You said: hi");
  expect(box.sent("initialize")).toHaveLength(1);
  expect((await core.call("threads_list")).map((each) => each.activity).sort()).toEqual(["idle", "waiting"]);

  await (await core.newThread("acp:mock", box.out)).turn("elsewhere");
  expect(box.sent("initialize")).toHaveLength(2);
  await thread.decide("allow_once");
  expect(await thread.reply()).toBe("y");
});

test("an idle agent is ended, and the next send resumes its session", async () => {
  const { box, thread } = await start({}, { TILLER_IDLE_MS: "300" });
  await thread.turn("one");
  await expect.poll(() => box.agentProcesses()).toEqual([]);
  expect(await thread.say("two")).toBe("You said: two");
  expect(box.sent("session/resume")).toHaveLength(1);
});

test("a dead agent shows its status and last words, and the next send starts a new one", async () => {
  const { box, core, thread } = await start({
    turns: {
      die: ({ say }) => {
        say("a");
        console.error("out of memory");
        process.exit(3);
      },
    },
  });
  expect((await thread.turn("die")).type).toBe("failed");
  expect((await thread.entries()).slice(1)).toMatchObject([
    { text: "a" },
    { level: "error", text: "mock exited with status 3.", detail: "out of memory" },
  ]);
  expect(await thread.say("again")).toBe("You said: again");
  expect(box.sent("initialize")).toHaveLength(2);

  await thread.turn("die");
  expect(await (await core.newThread()).say("new")).toBe("You said: new");
});

test("no deadline ends a slow start, a silent turn or an open question", async () => {
  const turns = { go: async ({ signal, ask, say }) => say(await signal("speak").then(() => ask())) };
  const initialize = ({ signal, byDefault }) => signal("start").then(byDefault);
  const box = new Sandbox().mock({ turns, methods: { initialize }, settings: { env: { LD_PRELOAD: "" } } });
  const clock = { FAKETIME_TIMESTAMP_FILE: box.path("../out/clock"), FAKETIME_NO_CACHE: "1" };
  Object.assign(box.write("../out/clock", "+0").env, clock, { LD_PRELOAD: "/usr/$LIB/faketime/libfaketimeMT.so.1" });
  const thread = await new Core(box).newThread();
  let hours = 0;
  async function passAnHour() {
    renameSync(box.write("../out/later", `+${++hours}h`).path("../out/later"), clock.FAKETIME_TIMESTAMP_FILE);
    // Any call makes the core check its timers. This one names no thread, so that it resets no idle time.
    for (let call = 0; call < 20; call++) await thread.core.call("projects_list");
  }
  await thread.send("go");
  for (const [method, signal] of [
    ["initialize", "start"],
    ["session/prompt", "speak"],
  ]) {
    await expect.poll(() => box.sent(method)).toHaveLength(1);
    await passAnHour();
    box.signal(signal);
  }
  await thread.decision();
  await passAnHour();
  await thread.decide("allow_once");
  expect(await thread.reply()).toBe("y");
  // The idle limit does end the agent, which proves that the core's clock moved.
  await expect.poll(() => passAnHour().then(() => box.agentProcesses())).toEqual([]);
});

test.each(["quit", "kill"])("%s leaves no process, not even a stubborn one in a group of its own", async (how) => {
  const { box, core, thread } = await start({
    ignoresEnd: true,
    turns: {
      go: ({ childProcess, say, never }) => {
        process.on("SIGTERM", () => {});
        setInterval(() => {}, 1000);
        childProcess.spawn("sh", ["-c", "trap '' TERM; sleep 9999 &"], { detached: true, stdio: "ignore" });
        say("started");
        return never();
      },
    },
  });
  await thread.send("go");
  await expect.poll(() => box.processes().map(({ command }) => command)).toContain("sleep 9999 ");
  await core[how]();
  await expect.poll(() => box.processes()).toEqual([]);
});

test("an agent starts in a container, where Tiller's session has no leader", async () => {
  const box = new Sandbox().mock();
  const container = ["--map-root-user", "--pid", "--kill-child"];
  const run = box.spawn("unshare", [...container, binary("tiller"), "run", "--model", "acp:mock", "hi"]);
  run.stdin.end();
  const [stdout, stderr] = await Promise.all([text(run.stdout), text(run.stderr)]);
  expect(stdout, stderr).toBe("You said: hi\n");
});

test("a start that hangs shows its stderr and can be cancelled, keeping the prompt", async () => {
  const { box, thread } = await start({
    methods: { initialize: ({ never }) => console.error("downloading") ?? never() },
  });
  await thread.send("hello");
  await expect.poll(() => thread.call("agent_stderr")).toBe("downloading");
  expect((await thread.state()).turn).toMatchObject({ phase: "starting", since: expect.any(Number) });
  await thread.call("agent_cancel");
  await thread.ended();
  await expect.poll(() => box.agentProcesses()).toEqual([]);
  box.mock();
  await thread.call("agent_retry");
  expect(await thread.reply()).toBe("You said: hello");
});

test("junk on stdout and a flood on stderr do not break the handshake", async () => {
  const { box, thread } = await start({
    methods: {
      initialize: ({ byDefault }) => {
        process.stderr.write("x".repeat(1 << 20));
        process.stdout.write(Buffer.from("hello\r\n\n42\n\xff\xfe\n", "latin1"));
        return byDefault();
      },
    },
  });
  expect(await thread.say("hi")).toBe("You said: hi");
  expect(JSON.stringify(await thread.call("agent_log", { model: "acp:mock" }))).toContain("[stdout] hello");
  expect(box.frames().filter(({ message }) => message.error)).toEqual([]);
});

test.each([0, 2, 99])("protocol version %i is refused in plain words", async (version) => {
  const { thread } = await start({
    values: { version },
    methods: { initialize: ({ version }) => ({ protocolVersion: version }) },
  });
  expect((await thread.turn("hi")).message).toContain(`speaks protocol version ${version} of ACP`);
  expect(await thread.texts("user")).toEqual(["hi"]);
});

test("a missing command says where Tiller looked, and the prompt is kept", async () => {
  const { thread } = await start({ settings: { command: "no-such-agent" } });
  expect((await thread.turn("hi")).message).toMatch(/"no-such-agent" was not found.*Looked in: \/usr\/bin/);
  expect((await thread.state()).canRetry).toBe(true);
});

test("typing starts the agent only in a project that was prompted in, and sending makes no second session", async () => {
  const { box, core, thread } = await start({
    methods: { "session/new": ({ sleep, byDefault }) => sleep(300).then(byDefault) },
  });
  await thread.call("thread_set_draft", { text: "h" });
  await core.call("agents_list");
  expect(box.agentProcesses()).toEqual([]);
  await thread.turn("hi");

  const second = await core.newThread();
  await second.call("thread_set_draft", { text: "h" });
  await expect.poll(() => box.sent("session/new")).toHaveLength(2);
  await second.turn("hi");
  expect(box.sent("session/new")).toHaveLength(2);
});

test("known agents are found through an interactive login shell that prints a banner", async () => {
  const box = new Sandbox();
  box.write(`${box.home}/my tools/gemini`, "#!/bin/sh\n", { mode: 0o755 });
  box.write(`${box.home}/.bash_profile`, ". ~/.bashrc\n");
  box.write(`${box.home}/.bashrc`, 'case $- in *i*) echo Welcome; PATH="$HOME/my tools:$PATH";; esac\n');
  box.env.SHELL = "/bin/bash";
  const { agents } = await new Core(box).call("agents_list");
  expect(agents.map((agent) => agent.id)).toEqual([
    "gemini",
    "claude",
    "codex",
    "opencode",
    "qwen",
    "copilot",
    "vibe",
    "fast-agent",
    "demo",
  ]);
  expect(agents[0]).toMatchObject({ model: "acp:gemini", available: true, program: `${box.home}/my tools/gemini` });
  expect(agents[6]).toMatchObject({ install: "uv tool install mistral-vibe" });
});

test("the user's own value of a variable that makes an agent ask is kept, or refused if it is broken", async () => {
  const own = (value) => ({
    name: "OpenCode",
    settings: { env: { OPENCODE_CONFIG_CONTENT: value } },
    turns: { go: ({ say }) => say(process.env.OPENCODE_CONFIG_CONTENT) },
  });
  const { box, core, thread } = await start(own('{"model":"mine","permission":{"edit":"allow"}}'));
  expect(JSON.parse(await thread.say("go"))).toMatchObject({ model: "mine", permission: { edit: "ask", bash: "ask" } });
  box.mock(own("{broken"));
  const { message } = await (await core.newThread()).turn("go");
  expect(message).toContain("your value of OPENCODE_CONFIG_CONTENT cannot be read");
});

test("each available agent says how far a rule that denies reading holds for it", async () => {
  const box = new Sandbox().mock().mock({ id: "qwen" }).mock({ id: "claude" });
  box.mock({ id: "off", settings: { enabled: false } }).agent({ id: "far", url: "ws://127.0.0.1:9/acp" });
  const listed = await new Core(box).call("rules_read_reach");
  expect(listed.map(({ model, reach }) => `${model} ${reach}`)).toEqual([
    "null full",
    "acp:mock unknown",
    "acp:qwen partial",
    "acp:claude none",
    "acp:far partial",
    "acp:demo full",
  ]);
});

test("an agent recognised by its name is started again with the variable that makes it ask", async () => {
  const { thread } = await start({
    name: "OpenCode",
    turns: { go: ({ say }) => say(process.env.OPENCODE_PERMISSION) },
  });
  expect(JSON.parse(await thread.say("go"))).toEqual({ edit: "ask", bash: "ask" });
  expect((await thread.state()).edits).toBe("asks");
});

test.each([
  [{ message: "The model is overloaded." }, null],
  [{ message: "Internal error", data: { details: "quota used up" } }, null],
  [{ message: "Internal error", data: { details: "refused", requestId: "r-17" } }, expect.stringContaining("r-17")],
])("the error %j has details only if they add something", async (error, detail) => {
  const { thread } = await start({ values: { error }, turns: { go: ({ error }) => Promise.reject(error) } });
  await thread.turn("go");
  expect(await thread.entries("notice")).toMatchObject([{ text: expect.stringContaining(error.message), detail }]);
});
