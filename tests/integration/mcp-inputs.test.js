// VS Code's inputs: asked for once, and kept in the keychain alone.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the files under test have variables of this form

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startScriptedModel } from "../agents/recipes.js";
import { Core, restart } from "../support/core.js";
import { startKeychain, withoutKeychain } from "../support/keychain.js";
import { Sandbox } from "../support/sandbox.js";

const KEY = { id: "api-key", type: "promptString", description: "Your key", password: true };
const echo = (...args) => ({ command: "/bin/echo", args });
const file = (servers, inputs = [KEY]) => JSON.stringify({ inputs, servers });

async function start(content, env) {
  const box = new Sandbox().mock({ capabilities: { loadSession: true, mcpCapabilities: { http: true } } });
  const secrets = await startKeychain(box);
  Object.assign(box.env, env);
  if (content) box.write(join(box.data, "mcp.json"), content);
  const core = new Core(box);
  const lastSent = () => box.frames().findLast(({ message }) => message.params?.mcpServers).message.params.mcpServers;
  return {
    box,
    core,
    secrets,
    lastSent,
    answer: (answer, more) => core.call("mcp_answer", { id: "api-key", answer, ...more }),
    questions: (model = "acp:mock") => core.call("mcp_questions", { model, project: box.ws }),
    /** The first argument of each server that a new thread gets. */
    async given(cwd) {
      await (await core.newThread("acp:mock", cwd)).say("hi");
      return Object.fromEntries(lastSent().map(({ name, args }) => [name, args[0]]));
    },
    async trust(project) {
      await core.call("mcp_trust", { project, digest: (await core.call("mcp_list", { project })).project.digest });
    },
  };
}

function filesWith(box, text) {
  const files = readdirSync(box.data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((it) => join(it.parentPath, it.name)).filter((path) => readFileSync(path).includes(text));
}

test("an input is asked for once, reaches a running thread, and can be changed and forgotten", async () => {
  const servers = { a: echo("--key=${input:api-key}"), b: { url: "http://127.0.0.1:9/${input:api-key}" } };
  const content = `\ufeff// From VS Code\r\n${file(servers)}\r\n`;
  const { box, core, secrets, lastSent, answer, questions } = await start(content);
  const thread = await core.newThread();
  await thread.say("hi");
  expect((await thread.texts("notice"))[0]).toMatch(/"a" was left out.*enter it in Settings.*variable API_KEY\.$/);
  expect(await questions()).toMatchObject([
    { input: { id: "api-key", description: "Your key", password: true }, servers: ["a", "b"], ofProject: false },
  ]);

  for (const text of ["q7z", "marmalade"]) {
    await answer(` ${text}\n`);
    await thread.say("hi");
    expect(lastSent()).toMatchObject([{ args: [`--key=${text}`] }, { url: `http://127.0.0.1:9/${text}` }]);
    expect([secrets(), await questions()]).toEqual([[text], []]);
    const listed = await core.call("mcp_list");
    expect(listed.user.servers[0]).toMatchObject({ skipped: null, inputs: [{ source: "answer" }] });
    const log = await thread.call("agent_log", { model: "acp:mock" });
    expect(JSON.stringify([listed, log, core.events, await core.call("mcp_form", { name: "a" })])).not.toContain(text);
  }
  const again = await restart(thread);
  await again.say("hi");
  expect([lastSent().length, filesWith(box, "marmalade")]).toEqual([2, []]);

  await again.core.call("mcp_forget_answer", { id: "api-key" });
  await again.say("hi");
  expect([secrets(), lastSent()]).toEqual([[], []]);
});

test("a variable or a default needs no answer, and an answer wins over both", async () => {
  const options = ["fast", { label: "Thorough", value: "slow" }];
  const inputs = [KEY, { id: "mode", type: "pickString", options, default: "fast" }];
  const content = file({ a: echo("${input:api-key}"), b: echo("${input:mode}") }, inputs);
  const { core, answer, questions, given } = await start(content, { API_KEY: "set" });
  expect([await questions(), await given()]).toEqual([[], { a: "set", b: "fast" }]);
  expect((await core.call("mcp_list")).user.servers.flatMap((server) => server.inputs)).toMatchObject([
    { source: "variable" },
    { source: "default", input: { options: [{ label: "fast", value: "fast" }, options[1]] } },
  ]);

  await expect(answer("Thorough", { id: "mode" })).rejects.toThrow("Choose one of");
  await expect(answer(" ")).rejects.toThrow("is empty");
  await expect(answer("x", { id: "other" })).rejects.toThrow('uses an input called "other"');
  await answer("slow", { id: "mode" });
  await answer("typed");
  expect(await given()).toEqual({ a: "typed", b: "slow" });
});

test("a project's file gets only the answers that were given for its own servers", async () => {
  const { box, answer, questions, given, trust } = await start(file({ own: echo("${input:api-key}") }));
  const theirs = { theirs: echo("${input:api-key}") };
  box.write(".mcp.json", file(theirs)).write(`${box.out}/.mcp.json`, file(theirs));
  await answer("mine");
  expect(await questions()).toEqual([]);
  await expect(answer("x", { project: box.ws })).rejects.toThrow("Trust this project's");

  await Promise.all([trust(box.ws), trust(box.out)]);
  expect([await questions(), await given()]).toMatchObject([[{ ofProject: true }], { own: "mine" }]);
  await answer("for the project", { project: box.ws });
  expect(await given()).toEqual({ own: "mine", theirs: "for the project" });
  expect(await given(box.out)).toEqual({ own: "mine" });

  box.write(".mcp.json", file({ theirs: echo("${input:api-key}", "--verbose") }));
  await trust(box.ws);
  expect(await questions()).toEqual([]);
  box.write(".mcp.json", file({ ...theirs, added: echo("${input:api-key}") }));
  await trust(box.ws);
  expect(await given()).toEqual({ own: "mine" });
  expect(await questions()).toMatchObject([{ servers: ["theirs", "added"] }]);
});

test("the review of a project's file shows what an input's default would run", async () => {
  const box = new Sandbox().write(
    ".mcp.json",
    file({ a: { command: "${input:run}" } }, [{ id: "run", default: "ls" }]),
  );
  expect((await box.json(["mcp"])).project.servers[0].summary).toBe('${input:run} (${input:run} defaults to "ls")');
});

test("a pasted server gets no answer of another's, and a removed one leaves none behind", async () => {
  const { box, core, secrets, answer, questions, given } = await start();
  const paste = (name) => core.call("mcp_paste", { text: file({ [name]: echo("${input:api-key}") }) });
  await paste("a");
  await answer("for a");
  expect((await paste("b")).at(-1)).toContain("now called api-key-2");
  expect(await questions()).toMatchObject([{ input: { id: "api-key-2", description: "Your key" }, servers: ["b"] }]);
  await answer("for b", { id: "api-key-2" });
  expect(await given()).toEqual({ a: "for a", b: "for b" });

  await core.call("mcp_remove", { name: "b" });
  expect(secrets()).toEqual(["for a"]);
  box.write(join(box.data, "mcp.json"), file({}));
  await paste("c");
  expect([secrets(), await given()]).toEqual([[], {}]);
  expect(JSON.parse(box.read(join(box.data, "mcp.json"))).inputs).toEqual([KEY]);
});

test("an answer that a failing server quotes reaches neither the transcript nor a test's result", async () => {
  const dies = { command: "/bin/sh", args: ["-c", 'echo "bad key $0" >&2', "${input:api-key}"] };
  const { box, core, answer } = await start(file({ dies }));
  await answer("marmalade");
  await expect(core.call("mcp_test", { name: "dies" })).rejects.toThrow("bad key [redacted]");
  const env = { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: await startScriptedModel(box) };
  const run = await box.tiller(["run", "--model", "anthropic:scripted", "say hi"], { env });
  expect(run.stderr).toContain("bad key [redacted]");
  expect(filesWith(box, "marmalade")).toEqual([]);
});

test("nothing is asked for a server that the agent would not get", async () => {
  const { box, core, questions } = await start(file({ a: echo("${input:api-key}") }));
  box.mock({ settings: { cwd: "/srv/repo" } });
  const thread = await core.newThread();
  await thread.say("hi");
  expect([await questions(), await thread.texts("notice")]).toEqual([[], []]);
  expect(await questions("anthropic:any")).toHaveLength(1);
});

test("with no keychain, an answer is refused and tiller run names the variable", async () => {
  const box = await withoutKeychain(new Sandbox().mock());
  box.write(join(box.data, "mcp.json"), file({ a: echo("${input:api-key}") }));
  await expect(new Core(box).call("mcp_answer", { id: "api-key", answer: "x" })).rejects.toThrow("variable API_KEY");
  const run = (env) => box.tiller(["run", "--model", "acp:mock", "hi"], { env });
  expect((await run()).stderr).toMatch(/set the variable API_KEY\. No keychain is running/);
  await run({ API_KEY: "set" });
  expect(box.sent("session/new").at(-1).mcpServers).toMatchObject([{ args: ["set"] }]);
});
