// How an agent's program is found, what it inherits, and how it is ended.

import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { ROOT, Sandbox } from "../support/sandbox.js";

/** Runs the value `term` in a terminal, and says what it printed. */
const inTerminal = async ({ request, say, term }) => {
  const { terminalId } = (await request("terminal/create", term)).result;
  await request("terminal/wait_for_exit", { terminalId });
  say((await request("terminal/output", { terminalId })).result.output);
};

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
  await expect.poll(() => box.children()).toEqual([]);
});

test("an `env node` agent runs with the Node and the variables that only the rc file provides", async () => {
  const box = new Sandbox().mock({
    turns: { go: ({ say }) => say(`${process.env.FROM_RC} ${process.env.WHICH_NODE}`) },
  });
  const tool = (name, text) => box.write(join(box.home, "my tools", name), text, { mode: 0o755 });
  tool("node", `#!/bin/sh\nWHICH_NODE=managed exec "${process.execPath}" "$@"\n`);
  tool("agent", `#!/usr/bin/env node\nimport(${JSON.stringify(join(ROOT, "tests/mock/agent.mjs"))});\n`);
  box.write(join(box.home, ".bash_profile"), 'case $- in *i*) export FROM_RC=yes PATH="$HOME/my tools:$PATH";; esac\n');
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
  const link = join(box.out, "my tools/node");
  const args = ["a b", "", "x&y", "$HOME", '"*"'];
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
