// Each limit of docs/limits.md that an agent or a file can pass, tried by a core that is short of memory and time.

import { execFileSync } from "node:child_process";
import { linkSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { start } from "../support/core.js";

const GIB = 2 ** 30;

/** The cap comes once the agent runs, so that it binds only the core and the commands that it starts. */
async function capped(turns, more) {
  const started = await start({ turns, ...more });
  await started.thread.turn("hello");
  execFileSync("prlimit", [`--pid=${started.box.service().pid}`, `--data=${GIB / 2}`, "--cpu=60"]);
  return started;
}

async function expectToGoOn(thread) {
  expect(await thread.say("next")).toBe("You said: next");
}

test("a line larger than memory is dropped, and its request answered", async () => {
  const huge = async ({ params, say }) => {
    const write = (text) => new Promise((resolve) => process.stdout.write(text, resolve));
    const content = '{"type":"text","text":"';
    await write(
      `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"${params.sessionId}","update":${content}`,
    );
    for (let count = 0; count < 600; count++) await write(Buffer.alloc(1 << 20, "x"));
    await write('"}}}\n');
    say("ok");
  };
  const { thread } = await capped({ huge });
  expect(await thread.say("huge")).toBe("ok");
  expect(await thread.texts("notice")).toEqual([expect.stringContaining("limit of 64 MiB")]);
});

test("JSON nested a million deep is refused, and 100 deep is kept", async () => {
  const nest = ({ params, say }) => {
    for (const depth of [100, 1e6]) {
      const input = "[".repeat(depth) + "]".repeat(depth);
      const update = `{"sessionUpdate":"tool_call","toolCallId":"t${depth}","title":"T","rawInput":{"a":${input}}}`;
      console.log(
        `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"${params.sessionId}","update":${update}}}`,
      );
    }
    say("ok");
  };
  const { thread } = await capped({ nest });
  expect(await thread.say("nest")).toBe("ok");
  expect(await thread.texts("notice")).toEqual([expect.stringContaining("more than 128 levels")]);
  const [tool, ...others] = await thread.entries("tool");
  expect([(await thread.call("entry_detail", { entryId: tool.id })).input.length, others]).toEqual([1, []]);
});

test("a file larger than memory, or one with no end, is not read, mentioned or attached", async () => {
  const peek = async ({ read, write, say, ws }) => {
    const answers = [await read(`${ws}/huge`), await write(`${ws}/huge`, "x"), await read(`${ws}/pipe`)];
    say(answers.map(({ error }) => error.message).join("\n"));
  };
  const { box, thread } = await capped({ peek });
  truncateSync(box.write("huge", "").path("huge"), 4 * GIB);
  execFileSync("mkfifo", [box.path("pipe")]);
  expect(await thread.say("peek")).toMatch(
    /^(huge is larger than the limit of 32 MiB\.\n){2}pipe is not a regular file/,
  );
  await expect(thread.call("image_attach_file", { path: box.path("huge") })).rejects.toThrow("over 10 MiB");
  await expect(thread.call("image_attach_file", { path: box.path("pipe") })).rejects.toThrow("is not a file");
  await thread.turn("@huge @pipe");
  expect(
    box
      .sent("session/prompt")
      .at(-1)
      .prompt.map(({ type }) => type),
  ).not.toContain("resource");
  await expect(thread.send("x".repeat(9 << 20))).rejects.toThrow("over 8 MiB");
  await expectToGoOn(thread);
});

test("more reads at once than memory holds are all answered, or dropped with an agent that dies", async () => {
  const gulp = async ({ read, say, childProcess, ws }) => {
    const lengths = Array.from({ length: 128 }, (_, index) =>
      read(`${ws}/big${index}`).then(({ result }) => result.content.length),
    );
    childProcess.execSync("sleep 2");
    say([...new Set(await Promise.all(lengths))].join());
  };
  const quit = ({ read, childProcess, ws }) => {
    for (let count = 0; count < 1000; count++) read(`${ws}/big`);
    childProcess.execSync("sleep 2");
    process.exit(3);
  };
  const { box, thread } = await capped({ gulp, quit }, { log: "/dev/null" });
  box.write(".gitignore", "big*").write("big", "x".repeat(2 << 20));
  for (let index = 0; index < 128; index++) linkSync(box.path("big"), box.path(`big${index}`));
  expect(await thread.say("gulp")).toBe(String(2 << 20));
  expect((await thread.turn("quit")).message).toContain("status 3");
});

test("a command and stderr that print without end keep only their last part", async () => {
  const flood = async ({ request, say }) => {
    const { result } = await request("terminal/create", {
      command: "head -c 40000000 /dev/zero | tr '\\0' x; echo END",
    });
    for (let count = 0; count < 600; count++) {
      await new Promise((resolve) => process.stderr.write(Buffer.alloc(1 << 20, "e"), resolve));
    }
    await request("terminal/wait_for_exit", result);
    const { output, truncated } = (await request("terminal/output", result)).result;
    say(`${output.length <= 1 << 20} ${truncated} ${output.slice(-5)}`);
  };
  const { core, thread } = await capped({ flood });
  await thread.send("flood");
  await thread.decide("allow_once");
  expect(await thread.reply()).toBe("true true xEND\n");
  expect(JSON.stringify(await core.call("agent_log", { model: "acp:mock" })).length).toBeLessThan(3 << 20);
});

test("questions past 200 are refused at once, and the card says why", async () => {
  const nag = async ({ ask, say }) => {
    const answers = Array.from({ length: 201 }, (_, count) => ask({ toolCallId: `t${count}` }));
    say(await Promise.race(answers));
    await Promise.all(answers);
  };
  const { thread } = await capped({ nag });
  await thread.send("nag");
  await expect.poll(() => thread.texts("agent")).toContain("cancelled");
  expect((await thread.state()).decisions).toHaveLength(200);
  expect((await thread.entries("tool")).map(({ verdict }) => verdict?.label)).toContain(
    "Not asked: 200 questions are open",
  );
  await thread.call("agent_cancel");
  await thread.ended();
  await expectToGoOn(thread);
});

test("a burst of commands gets 64 terminals, and a burst of requests 1,024 places", async () => {
  const burst = async ({ request, say }) => {
    const create = () => request("terminal/create", { command: "sleep", args: ["600"] });
    const made = await Promise.all(Array.from({ length: 70 }, create));
    const open = made.filter(({ result }) => result);
    const refused = made.filter(({ error }) => error);
    const waits = Array.from({ length: 1025 }, () => request("terminal/wait_for_exit", open[0].result));
    say(`${open.length} ${refused[0]?.error.message} ${(await Promise.race(waits)).error.message}`);
  };
  const { core, thread } = await start({ turns: { burst } });
  await core.call("rule_add", { rule: { effect: "allow", kind: "command", pattern: "sleep", project: null } });
  expect(await thread.say("burst")).toMatch(/^64 64 terminals are open.* 1024 requests are waiting/);
});
