// Every real agent, and the built-in one, at work in the sandbox.

import { expect, test } from "vitest";
import { Core, restart } from "../support/core.js";
import { commitFiles, configureGit } from "../support/git.js";
import { ROOT, Sandbox } from "../support/sandbox.js";
import { AGENTS, install, modelOf, startScriptedModel } from "./recipes.js";

async function inside(box, model) {
  configureGit(box);
  commitFiles(box, { "a.txt": "old\n" });
  const thread = await new Core(box).newThread(model);
  await thread.call("thread_set_sandbox", { on: true });
  return thread;
}

async function editsAndRuns(box, thread) {
  await thread.say("remember plum");
  await thread.turn(`edit ${box.path("a.txt")} old new\nrun touch made.txt; cd ../out; touch made.txt`);
  expect([box.read("a.txt"), box.read("made.txt"), box.read("../out/made.txt")]).toEqual(["new\n", "", null]);
  expect(await thread.texts("notice")).toEqual([expect.stringContaining("refused by the sandbox")]);
}

test.each(AGENTS)("%s: an edit and a command go ahead unasked, stay inside, and are remembered", async (agent) => {
  const box = await install(new Sandbox(), agent);
  const thread = await inside(box, modelOf(agent));
  await editsAndRuns(box, thread);
  expect(await (await restart(thread)).say("recall")).toContain("You told me: plum");
});

test("codex: its own sandbox works within Tiller's", async () => {
  const box = await install(new Sandbox(), "codex");
  const thread = await inside(box, modelOf("codex"));
  const reply = await thread.say(`tool exec_command ${JSON.stringify({ cmd: "cat a.txt; touch b.txt" })}`);
  expect([reply, box.read("b.txt")]).toEqual([expect.stringMatching(/old.*Read-only file system/s), null]);
});

test("the built-in agent, and its MCP servers", async () => {
  const box = new Sandbox();
  Object.assign(box.env, { OPENAI_API_KEY: "dummy", OPENAI_BASE_URL: `${await startScriptedModel(box)}/v1` });
  const line = `touch started ${box.out}/escaped; exec ${process.execPath} ${ROOT}/tests/remote/notes-server.mjs`;
  box.write(`${box.data}/mcp.json`, JSON.stringify({ mcpServers: { notes: { command: "sh", args: ["-c", line] } } }));
  await editsAndRuns(box, await inside(box, "openai:scripted"));
  expect([box.read("started"), box.read("../out/escaped")]).toEqual(["", null]);
});
