// Faults that users of other ACP clients have met, where no test of a feature already covers them.

import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Core, restart, start } from "../support/core.js";
import { ROOT, Sandbox } from "../support/sandbox.js";

const DIRECT = { writePolicy: "direct" };

/** Runs `params` in a terminal, and says what it printed. */
const inTerminal = async ({ request, say, term }) => {
  const { terminalId } = (await request("terminal/create", term)).result;
  await request("terminal/wait_for_exit", { terminalId });
  say((await request("terminal/output", { terminalId })).result.output);
};

describe("starting and ending an agent", () => {
  test("a wrapper that forwards no signal, and its stubborn child, end with the last thread", async () => {
    const box = new Sandbox().mock({
      ignoresEnd: true,
      turns: { go: () => process.on("SIGTERM", () => {}) && setInterval(() => {}, 1000) },
    });
    const [{ command, args }] = box.agents;
    box.agent({ id: "mock", command: "sh", args: ["-c", 'trap "" TERM; "$@"; sleep 9999', "sh", command, ...args] });
    const thread = await new Core(box).newThread();
    await thread.turn("go");
    await thread.call("thread_delete");
    await expect.poll(() => box.processes()).toHaveLength(1);
  });

  test("an `env node` agent runs with the Node and the variables that only the rc file provides", async () => {
    const box = new Sandbox().mock({
      turns: { go: ({ say }) => say(`${process.env.FROM_RC} ${process.env.WHICH_NODE}`) },
    });
    const tool = (name, text) => box.write(join(box.home, "my tools", name), text, { mode: 0o755 });
    tool("node", `#!/bin/sh\nWHICH_NODE=managed exec "${process.execPath}" "$@"\n`);
    tool("agent", `#!/usr/bin/env node\nimport(${JSON.stringify(join(ROOT, "tests/mock/agent.mjs"))});\n`);
    box.write(
      join(box.home, ".bash_profile"),
      'case $- in *i*) export FROM_RC=yes PATH="$HOME/my tools:$PATH";; esac\n',
    );
    box.agent({ id: "mock", command: "agent", args: box.agents[0].args.slice(1) }).env.SHELL = "/bin/bash";
    expect(await (await new Core(box).newThread()).say("go")).toBe("yes managed");
  });

  test("with an rc file that never returns, agents are still found in the usual folders", async () => {
    const box = new Sandbox();
    box.write(join(box.home, ".bash_profile"), "sleep 9999\n").env.SHELL = "/bin/bash";
    box.write(join(box.home, ".volta/bin/gemini"), "#!/bin/sh\n", { mode: 0o755 });
    expect((await box.json(["agents"]))[0].program).toBe(join(box.home, ".volta/bin/gemini"));
  });

  test("a program in a folder with a space gets each argument as it is", async () => {
    const box = new Sandbox().mock({ turns: { go: ({ say }) => say(JSON.stringify(process.argv.slice(3))) } });
    const [link, args] = [join(box.out, "my tools/node"), ["a b", "", "x&y", "$HOME", '"*"']];
    mkdirSync(dirname(link));
    symlinkSync(process.execPath, link);
    box.agent({ id: "mock", command: link, args: [...box.agents[0].args, ...args] });
    expect(JSON.parse(await (await new Core(box).newThread()).say("go"))).toEqual(args);
  });

  test("neither the agent nor its commands inherit an AppImage's paths", async () => {
    const term = { command: "sh", args: ["-c", 'echo "[$PYTHONHOME] [$LD_LIBRARY_PATH]"'] };
    const own = ({ say }) => say(`[${process.env.PYTHONHOME ?? ""}] [${process.env.LD_LIBRARY_PATH}]`);
    const box = new Sandbox().mock({ values: { term }, turns: { inTerminal, own } });
    Object.assign(box.env, {
      APPDIR: box.out,
      PYTHONHOME: `${box.out}/usr`,
      LD_LIBRARY_PATH: `${box.out}/lib:/opt/lib`,
    });
    const thread = await new Core(box).newThread();
    await thread.send("inTerminal");
    await thread.decide("allow_once");
    expect([(await thread.reply()).trim(), await thread.say("own")]).toEqual(["[] [/opt/lib]", "[] [/opt/lib]"]);
  });
});

describe("order and cancel", () => {
  test("a tool call that finishes after its turn is shown as finished", async () => {
    const go = ({ tool, update, signal }) => {
      tool({ status: "in_progress" });
      signal("late").then(() => update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" }));
    };
    const { box, thread } = await start({ turns: { go } });
    await thread.turn("go");
    box.signal("late");
    await expect.poll(() => thread.entries("tool")).toMatchObject([{ status: "completed" }]);
  });

  test("an agent that ignores Stop can be restarted, and the thread goes on", async () => {
    const { box, thread } = await start({ turns: { go: ({ say, never }) => say("partial") ?? never() } });
    await thread.send("go");
    await expect.poll(() => thread.texts("agent")).toEqual(["partial"]);
    await thread.call("agent_cancel");
    await expect.poll(() => box.sent("session/cancel")).toHaveLength(1);
    await thread.call("agent_restart");
    await thread.ended();
    expect(await thread.say("next")).toBe("You said: next");
    expect(box.prompts()).toEqual([["go"], ["next"]]);
  });

  test("Stop with no turn running sends no cancel that could end the next one", async () => {
    const { box, thread } = await start();
    await thread.turn("one");
    await thread.call("agent_cancel");
    expect([await thread.say("two"), box.sent("session/cancel")]).toEqual(["You said: two", []]);
  });

  test("a flood of one-character chunks is merged, and none is lost", async () => {
    const { thread } = await start({ turns: { go: ({ say }) => Array.from({ length: 20_000 }, () => say("x")) } });
    expect(await thread.say("go")).toBe("x".repeat(20_000));
    expect(thread.batches().flatMap((batch) => batch.changes).length).toBeLessThan(10_000);
  });

  test("questions asked out of sight wait in their thread, and are answered in any order", async () => {
    const go = async ({ ask, say }) =>
      say(String(await Promise.all(["a", "b"].map((toolCallId) => ask({ toolCallId })))));
    const { core, thread } = await start({ turns: { go } });
    await thread.send("go");
    await (await core.newThread()).open();
    const [first, second] = await thread.until(({ decisions }) => decisions.length === 2 && decisions);
    await thread.call("agent_decide", { decisionId: second.id, answer: { optionId: "n" } });
    await thread.call("agent_decide", { decisionId: first.id, answer: { optionId: "y" } });
    expect(await thread.reply()).toBe("y,n");
  });
});

describe("loading a session", () => {
  const capabilities = { loadSession: true };

  test("a replay of the user's words alone shortens nothing, and is no proof of memory", async () => {
    const load = ({ update }) =>
      update({ sessionUpdate: "user_message_chunk", content: { type: "text", text: "one" } });
    let { box, thread } = await start({ capabilities, methods: { "session/load": load } });
    await thread.turn("one");
    thread = await restart(thread);
    await thread.turn("two");
    expect(await thread.texts()).toEqual([
      "one",
      "You said: one",
      "two",
      expect.stringContaining("may not remember"),
      "You said: two",
    ]);
    expect(box.prompts()[1][0]).toContain("You said: one");
  });

  test("neither a replay that comes after the next prompt, nor that prompt's echo, is doubled", async () => {
    const two = ({ update, say }) => {
      const echo = (text) => update({ sessionUpdate: "user_message_chunk", content: { type: "text", text } });
      echo("one");
      say("A");
      echo("two");
      say("B");
    };
    let { thread } = await start({ capabilities, turns: { one: ({ say }) => say("A"), two } });
    await thread.turn("one");
    thread = await restart(thread);
    await thread.turn("two");
    expect([await thread.texts("user"), await thread.texts("agent")]).toEqual([
      ["one", "two"],
      ["A", "B"],
    ]);
  });
});

describe("files", () => {
  test("an edit that the agent made itself, and reported as a fragment, is placed and can be undone", async () => {
    const before = Array.from({ length: 100 }, (_, n) => (n === 49 ? "x\n" : `line ${n}\n`)).join("");
    const go = ({ fs, ws, tool }) => {
      fs.writeFileSync(`${ws}/a`, fs.readFileSync(`${ws}/a`, "utf8").replace("x", "y"));
      tool({
        kind: "edit",
        status: "completed",
        content: [{ type: "diff", path: `${ws}/a`, oldText: "x", newText: "y" }],
      });
    };
    const { box, thread } = await start({ turns: { go } });
    box.write("a", before);
    await thread.turn("go");
    expect(await thread.changedLines((await thread.entries("tool"))[0].id)).toEqual(["-50 x", "+50 y"]);
    expect(await box.tiller(["undo", thread.id])).toMatchObject({ status: 0 });
    expect(box.read("a")).toBe(before);
  });

  test("what the user adds between a read and a write survives, and the next read sees it", async () => {
    const go = async ({ read, write, fs, ws, say }) => {
      await read(`${ws}/a`);
      fs.appendFileSync(`${ws}/a`, "mine\n");
      await write(`${ws}/a`, "b\n");
      say((await read(`${ws}/a`)).result.content);
    };
    const { box, thread } = await start({ turns: { go }, settings: DIRECT });
    box.write("a", "a\n");
    expect(await thread.say("go")).toMatch(/mine\n$/);
    expect(box.read("a")).toMatch(/mine\n$/);
  });

  test.each([
    ["mock", { error: { code: -32002 } }],
    ["gemini-cli", { result: { content: "" } }],
  ])("%s is told of a missing file in the way it needs, and can create it in new folders", async (name, answer) => {
    const go = async ({ read, write, ws, say }) => {
      say(JSON.stringify(await read(`${ws}/new/d/x`)));
      await write(`${ws}/new/d/x`, "made\n");
    };
    const { box, thread } = await start({ name, turns: { go }, settings: DIRECT });
    expect(JSON.parse(await thread.say("go"))).toMatchObject(answer);
    expect(box.read("new/d/x")).toBe("made\n");
  });

  test("a file in GBK, Latin-1 or UTF-16 is neither read nor overwritten", async () => {
    const files = { gbk: "d6d0cec40a", latin: "636166e90a", wide: "fffe6100" };
    const go = async ({ read, write, fs, ws, say }) => {
      const outcome = async (path) => [
        (await read(path)).error.message,
        (await write(path, "x\n")).error.message,
        fs.readFileSync(path, "hex"),
      ];
      say(JSON.stringify(await Promise.all(["gbk", "latin", "wide"].map((name) => outcome(`${ws}/${name}`)))));
    };
    const { box, thread } = await start({ turns: { go }, settings: DIRECT });
    for (const [name, hex] of Object.entries(files)) box.write(name, Buffer.from(hex, "hex"));
    const refusal = (name) => expect.stringContaining(`${name} is not UTF-8`);
    expect(JSON.parse(await thread.say("go"))).toEqual(
      Object.entries(files).map(([name, hex]) => [refusal(name), refusal(name), hex]),
    );
  });

  test("a project opened through a link is inside; its neighbour is outside until that folder is allowed", async () => {
    const go = async ({ write, out, ws }) => {
      for (const path of [`${out}/link/a`, `${ws}-2/plan.md`, `${ws}-2/more.md`, `${out}/x`]) await write(path, "x");
    };
    const box = new Sandbox().mock({ turns: { go }, settings: DIRECT }).write("../project-2/keep", "");
    symlinkSync(box.ws, join(box.out, "link"));
    const thread = await new Core(box).newThread("acp:mock", join(box.out, "link"));
    await thread.send("go");
    expect(await thread.decide("allow_always")).toMatchObject({
      outside: true,
      title: expect.stringContaining("project-2/plan.md"),
    });
    expect(await thread.decide("reject_once")).toMatchObject({
      outside: true,
      title: expect.stringContaining("out/x"),
    });
    await thread.ended();
    expect(["a", "../project-2/more.md", "../out/x"].map((path) => box.read(path))).toEqual(["x", "x", null]);
  });
});

test("a command that asks where the cursor is gets an answer with no terminal on screen", async () => {
  const term = { command: "bash", args: ["-c", 'stty -echo; printf "\\033[6n"; read -r -d R; echo answered'] };
  const { thread } = await start({ values: { term }, turns: { inTerminal } });
  await thread.send("inTerminal");
  await thread.decide("allow_once");
  expect(await thread.reply()).toContain("answered");
});
