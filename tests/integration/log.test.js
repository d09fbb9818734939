import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Core, start } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";

const read = (core, after) => core.call("agent_log", { model: "acp:mock", after });
const texts = (lines, source) => lines.filter((line) => line.source === source).map((line) => line.text);

test("the log holds stderr and both directions of traffic, and outlives the process", async () => {
  const die = () => {
    process.stderr.write("\x1b[31mfirst\x1b[0m\r\nno line end");
    process.exit(3);
  };
  const { core, thread } = await start({ turns: { die } });
  await thread.turn("die");
  const lines = await read(core);
  expect(texts(lines, "stderr")).toEqual(["first", "no line end"]);
  expect(texts(lines, "sent").map((text) => JSON.parse(text).method)).toEqual([
    "initialize",
    "session/new",
    "session/prompt",
  ]);
  expect(texts(lines, "received")[0]).toContain("protocolVersion");
  expect(texts(lines, "tiller")).toEqual([expect.stringMatching(/^Starting mock/), "mock exited with status 3."]);

  await thread.turn("again");
  await core.call("agent_restart_everywhere", { model: "acp:mock" });
  const laterLines = () => read(core, lines.at(-1).id);
  await expect.poll(async () => texts(await laterLines(), "tiller").at(-1)).toBe("mock was ended by Tiller.");
  expect(texts(await laterLines(), "stderr")).toEqual([]);
});

test("a long reply stays within the bound, and pushes out neither stderr nor the requests", async () => {
  const flood = ({ say }) => {
    console.error("before the flood");
    for (let count = 0; count < 3000; count++) say("x");
    say("y".repeat(100_000));
  };
  const { core, thread } = await start({ turns: { flood } });
  await thread.turn("flood");
  const lines = await read(core);
  expect(lines.filter(({ text }) => text.includes("session/update"))).toHaveLength(1000);
  expect(lines.at(-2).text).toMatch(/"y{15000,16384}… \[cut\]$/);
  expect(texts(lines, "stderr")).toEqual(["before the flood"]);
  expect(texts(lines, "sent")).toHaveLength(3);
});

test("secrets reach neither the log, the transcript nor the log files", async () => {
  const leak = async ({ sleep }) => {
    const { SERVICE_API_KEY: secret } = process.env;
    process.stderr.write(`using ${secret.slice(0, 8)}`);
    await sleep(50);
    process.stderr.write(`${secret.slice(8)} and hush-of-the-server\n${"x".repeat(16_370)}${secret}\nbye\n`);
    process.exit(1);
  };
  const box = new Sandbox().mock({ turns: { leak } });
  box.env.SERVICE_API_KEY = "hush-of-the-agent";
  const notes = { command: "cat", env: { NOTES_TOKEN: "hush-of-the-server", PLAIN: "hush-by-any-name" } };
  box.write(join(box.data, "mcp.json"), JSON.stringify({ mcpServers: { notes } }));
  const core = new Core(box);
  const thread = await core.newThread();
  await thread.turn("leak");
  expect(JSON.stringify(box.sent("session/new"))).toContain("hush-by-any-name");

  const lines = await read(core);
  const folder = join(box.data, "logs");
  expect(texts(lines, "stderr")[0]).toBe("using [redacted] and [redacted]");
  const [file] = readdirSync(folder);
  expect(file).toMatch(/^tiller\.\d{4}-\d\d-\d\d\.log$/);
  expect(box.read(join(folder, file))).toContain("an agent ended");
  expect(JSON.stringify([lines, await thread.entries(), box.read(join(folder, file))])).not.toContain("hush");
});

test("only a week of log files is kept", async () => {
  const box = new Sandbox().mock();
  const folder = join(box.data, "logs");
  for (let day = 10; day < 20; day++) box.write(join(folder, `tiller.2020-01-${day}.log`), "old");
  await (await new Core(box).newThread()).turn("hi");
  expect(readdirSync(folder)).toHaveLength(7);
});
