import { expect, test } from "vitest";
import { restart, start } from "../support/core.js";

/** A thread whose agent runs one command, which the user allows. */
async function running(command, more) {
  const started = await start({
    values: { command, more },
    turns: { go: async ({ run, command, more, say }) => say(JSON.stringify(await run(command, more))) },
  });
  await started.thread.send("go");
  const decision = await started.thread.decide("allow_once");
  return { ...started, entryId: decision.entryId, result: async () => JSON.parse(await started.thread.reply()) };
}

test("a shell line runs in a terminal; the card keeps the colours and the agent gets plain text", async () => {
  const { thread, result } = await running("test -t 1 && printf '\\033[31mré\\033[0m\\n' && exit 3");
  expect(await result()).toEqual({ output: "ré\n", truncated: false, exitStatus: { exitCode: 3, signal: null } });
  const again = await restart(thread);
  expect(await again.screen()).toEqual({ text: "\x1b[31mré\x1b[0m\r\n", cut: false });
  expect(await again.entries("tool")).toMatchObject([{ status: "failed", terminal: { exit: { code: 3 } } }]);
});

test("arguments arrive untouched, and the question shows them with the variables", async () => {
  const { thread, result } = await running("printf", { args: ["%s", "a b; c"], env: [{ name: "K", value: "v w" }] });
  expect((await result()).output).toBe("a b; c");
  expect((await thread.entries("tool"))[0].command).toBe("K='v w' printf '%s' 'a b; c'");
});

test("a command that cannot start ends with a status", async () => {
  const { result } = await running("no-such-program", { args: ["x"] });
  expect(await result()).toMatchObject({
    output: expect.stringContaining("no-such-program"),
    exitStatus: { exitCode: 127 },
  });
});

test("a flood is cut to its end, for the agent and on the card", async () => {
  const { thread, result } = await running("seq 300000; printf éé", { outputByteLimit: 3 });
  expect(await result()).toMatchObject({ output: "é", truncated: true });
  const { text, cut } = await thread.screen();
  expect([cut, text.length < 400_000, text.endsWith("300000\r\néé")]).toEqual([true, true, true]);
});

test("git waits for no pager and no editor", async () => {
  const git = "git -c user.name=t -c user.email=t@example.org -c core.pager='read x' -c core.editor='read x'";
  const { result } = await running(
    `git init -q && ${git} commit -q --allow-empty -m first && ${git} log; ${git} commit --allow-empty`,
  );
  expect((await result()).output).toMatch(/first[\s\S]*empty commit message/);
});

test("output shows while the command runs, and the user can answer it", async () => {
  const { thread, entryId, result } = await running("printf 'Name? '; read name; echo hello $name");
  await expect.poll(async () => (await thread.screen())?.text).toBe("Name? ");
  await thread.call("terminal_write", { entryId, text: "Ada\r" });
  expect((await result()).output).toBe("Name? Ada\nhello Ada\n");
});

test.each(["terminal_kill", "agent_cancel", "a crash"])("%s ends a command and all that it started", async (how) => {
  const { box, core, thread, entryId } = await running("setsid sleep 600 & trap '' TERM HUP; sleep 600");
  const sleepers = () => box.processes().filter(({ command }) => command.startsWith("sleep"));
  await expect.poll(sleepers).toHaveLength(2);
  await thread.until((state) => state.terminals.includes(entryId));
  await (how === "a crash" ? core.kill() : thread.call(how, { entryId }));
  await expect.poll(sleepers).toEqual([]);
});

test("a rejected command does not run, and the agent is told why", async () => {
  const { box, thread } = await start({
    turns: { go: async ({ run, say }) => say((await run("touch x")).error.message) },
  });
  await thread.send("go");
  await thread.decide("reject_once", { reason: "not now" });
  expect(await thread.reply()).toBe("The user rejected the command. Their reason: not now");
  expect(box.read("x")).toBeNull();
});

test("a permission covers that command once, on one card, and no other", async () => {
  const { thread } = await start({
    turns: {
      go: async ({ ask, run, say }) => {
        await ask({ kind: "execute", rawInput: { command: "echo a" } });
        say((await run("bash", { args: ["-c", "echo a"] })).output);
        await run("echo a");
      },
    },
  });
  await thread.send("go");
  const first = await thread.decide("allow_once");
  const second = await thread.decision();
  expect(await thread.texts("agent")).toEqual(["a\n"]);
  expect((await thread.screen()).text).toBe("a\r\n");
  expect((await thread.entries("tool")).map((card) => card.id)).toEqual([first.entryId, second.entryId]);
});

test("a call announced after its terminal takes over that card, and kill and release work", async () => {
  const { box, thread } = await start({
    turns: {
      go: async ({ request, tool, say }) => {
        const { result } = await request("terminal/create", { command: "sleep 600" });
        tool({ kind: "execute", rawInput: { command: "ls" }, content: [{ type: "terminal", ...result }] });
        await request("terminal/kill", result);
        const exit = await request("terminal/wait_for_exit", result);
        await request("terminal/release", result);
        say(JSON.stringify([exit.result.exitCode, (await request("terminal/output", result)).error.code]));
      },
    },
  });
  await thread.send("go");
  await thread.decide("allow_once");
  expect(await thread.reply()).toBe("[null,-32602]");
  expect(await thread.entries("tool")).toMatchObject([{ command: "sleep 600" }]);
  expect(box.sent("initialize")[0].clientCapabilities.terminal).toBe(true);
});

test.each(["terminal_output", "terminal_output_delta"])("output in _meta.%s shows the same way", async (key) => {
  const { thread } = await start({
    values: { key },
    turns: {
      go: ({ tool, update, key }) => {
        tool({ kind: "execute", content: [{ type: "terminal", terminalId: "x" }] });
        const meta = (_meta) => update({ sessionUpdate: "tool_call_update", toolCallId: "t", _meta });
        for (const data of ["a\n", "b\n"]) meta({ [key]: { terminal_id: "x", data } });
        meta({ terminal_exit: { terminal_id: "x", exit_code: 2, signal: null } });
      },
    },
  });
  await thread.turn("go");
  expect((await thread.screen()).text).toBe("a\nb\n");
  expect(await thread.entries("tool")).toMatchObject([{ terminal: { exit: { code: 2 } } }]);
});

test("a command that asks where the cursor is gets an answer with no terminal on screen", async () => {
  const { result } = await running("bash", {
    args: ["-c", 'stty -echo; printf "\\033[6n"; read -r -d R; echo answered'],
  });
  expect((await result()).output).toContain("answered");
});
