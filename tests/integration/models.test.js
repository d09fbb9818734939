import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { expect, test } from "vitest";
import { startScriptedModel } from "../agents/recipes.js";
import { Core, restart } from "../support/core.js";
import { startKeychain } from "../support/keychain.js";
import { binary, Sandbox } from "../support/sandbox.js";

const PROVIDERS = ["anthropic", "openai", "lmstudio", "ollama"];

/** Every provider's address is the scripted model's. */
async function sandbox(keys = { ANTHROPIC_API_KEY: "key-a", OPENAI_API_KEY: "key-o" }) {
  const box = new Sandbox().write("notes.txt", "one\ntwo\n");
  const address = await startScriptedModel(box);
  for (const provider of PROVIDERS) box.env[`${provider.toUpperCase()}_BASE_URL`] = address;
  Object.assign(box.env, keys);
  const requests = () => (box.read("../model.jsonl") ?? "").split("\n").slice(0, -1).map(JSON.parse);
  return { box, address, requests };
}

test.each(PROVIDERS)(
  "%s chats, asks before an edit and a command, stops, and recalls after a kill",
  async (provider) => {
    const { box } = await sandbox();
    let thread = await new Core(box).newThread(`${provider}:scripted`);
    expect(await thread.say("remember plum")).toBe("Noted.");

    const edit = `edit ${box.path("notes.txt")} two TWO`;
    await thread.send(edit);
    await thread.decide("reject_once");
    await thread.ended();
    expect(box.read("notes.txt")).toBe("one\ntwo\n");
    await thread.send(edit);
    const { entryId } = await thread.decide("allow_once");
    await thread.ended();
    expect([box.read("notes.txt"), await thread.changedLines(entryId)]).toEqual(["one\nTWO\n", ["-2 two", "+2 TWO"]]);

    await thread.send("run echo $((6 * 7))");
    await thread.decide("allow_once");
    expect(await thread.reply()).toContain("42");

    await thread.send("slow");
    await expect.poll(async () => (await thread.texts("agent")).at(-1)).toContain("tick2");
    await thread.call("agent_cancel");
    await thread.ended();

    // The kill comes between a tool call and its result.
    await thread.send(`write ${box.path("new.txt")} x`);
    await thread.decision();
    thread = await restart(thread);
    expect(await thread.say("recall")).toBe("You told me: plum");
    expect(await thread.texts("notice")).toEqual(["Stopped.", expect.stringContaining("interrupted")]);
    expect(box.read("new.txt")).toBeNull();
  },
);

test("the reason for a rejection reaches the model, and a fork remembers it", async () => {
  const { box, requests } = await sandbox();
  const thread = await new Core(box).newThread("anthropic:scripted");
  await thread.send("run echo no");
  await thread.decide("reject_once", { reason: "remember quince" });
  await expect.poll(() => thread.texts("agent")).toContain("Noted.");
  await thread.ended();
  expect(await thread.texts("user")).toEqual(["run echo no", "remember quince"]);
  const fork = thread.core.thread((await thread.call("thread_fork")).id);
  expect(await fork.say("recall")).toBe("You told me: quince");
  expect(JSON.stringify(requests().at(-1).body.messages)).toContain("tool_result");
});

test("Ollama is found through its own variable, and Anthropic alone is sent the workspace", async () => {
  const { box, address, requests } = await sandbox();
  delete box.env.OLLAMA_BASE_URL;
  Object.assign(box.env, { OLLAMA_HOST: new URL(address).host, ANTHROPIC_WORKSPACE_ID: "from-variable" });
  const core = new Core(box);
  const listed = await core.call("models_refresh", { provider: "ollama" });
  expect(listed).toMatchObject({ ready: true, models: [{ model: "ollama:scripted" }] });
  const workspace = async (model) => {
    expect(await (await core.newThread(model)).say("say hi")).toBe("hi");
    return requests().at(-1).workspace;
  };
  expect(await workspace("ollama:scripted")).toBeUndefined();
  expect(await workspace("anthropic:scripted")).toBe("from-variable");
  const providers = { anthropic: { workspaceId: "from-settings" } };
  box.write(join(box.data, "settings.json"), JSON.stringify({ providers }));
  expect(await workspace("anthropic:scripted")).toBe("from-settings");
});

test("search leaves out the files that a rule denies", async () => {
  const { box } = await sandbox();
  box.write("Keys/live.txt", "two secrets");
  const thread = await new Core(box).newThread("lmstudio:scripted");
  const search = () => thread.say('tool search {"pattern":"two"}');
  expect(await search()).toContain("two secrets");
  await thread.core.call("rule_add", { rule: { effect: "deny", kind: "read", pattern: "keys/", project: null } });
  const found = await search();
  expect([found.includes("notes.txt:2: two"), found.includes("secrets")]).toEqual([true, false]);
});

test("a thread's history goes with it, also after a change of model", async () => {
  const { box, requests } = await sandbox();
  const thread = await new Core(box).newThread("anthropic:scripted");
  await thread.say("remember plum");
  await thread.call("thread_set_model", { model: "OpenAI: typed/name:1b" });
  await thread.say("say hi");
  expect(requests().at(-1).body.model).toBe("typed/name:1b");
  expect(JSON.stringify(requests().at(-1).body)).toContain("plum");
  expect(readdirSync(join(box.data, "histories"))).toHaveLength(1);
  await thread.call("thread_delete");
  expect(readdirSync(join(box.data, "histories"))).toEqual([]);
});

test("a key and an address from Settings are used, and without a key nothing is sent", async () => {
  const { box, address, requests } = await sandbox({});
  await startKeychain(box);
  const run = () => box.tiller(["run", "--model", "openai:scripted", "say hi"]);
  expect(await run()).toMatchObject({ status: 2, stderr: expect.stringContaining("set OPENAI_API_KEY") });
  expect(requests()).toEqual([]);

  const core = new Core(box);
  const save = (baseUrl, apiKey) => core.call("settings_save_provider", { provider: "openai", baseUrl, apiKey });
  await expect(save("localhost:1")).rejects.toThrow("must start with");
  await save("", { type: "secret", text: "key-stored" });
  await save(`${address}/mine/v1`, { type: "inKeychain" });
  expect(await run()).toMatchObject({ status: 0, stdout: "hi\n" });
  expect(requests().at(-1)).toMatchObject({ path: "/mine/v1/responses", key: "Bearer key-stored" });
});

test("once a wrong address is corrected, Retry works in the same thread", async () => {
  const { box, address } = await sandbox();
  const core = new Core(box);
  const thread = await core.newThread("anthropic:scripted");
  const use = (baseUrl) => core.call("settings_save_provider", { provider: "anthropic", baseUrl });
  await use(`${address}/missing`);
  await thread.turn("say hi");
  expect(await thread.texts("agent")).toEqual([]);
  await use(address);
  await thread.call("agent_retry");
  expect(await thread.reply()).toBe("hi");
});

test("model lists are fetched on request, and kept for the address that gave them", async () => {
  const { box, address, requests } = await sandbox({ OPENAI_API_KEY: "key-o" });
  const core = new Core(box);
  expect(await core.call("models_list")).toMatchObject([
    { provider: "anthropic", ready: false },
    { provider: "openai", ready: true, stale: true, models: [] },
    { provider: "lmstudio", ready: true },
    { provider: "ollama", ready: true },
    { provider: "remote-agent:cursor", ready: false },
  ]);
  expect(requests()).toEqual([]);
  await core.call("models_refresh", { provider: "openai" });
  const kept = async () => (await new Core(box).call("models_list"))[1];
  expect(await kept()).toMatchObject({ stale: false, models: [{ model: "openai:scripted", title: "scripted" }] });
  await core.call("settings_save_provider", { provider: "openai", baseUrl: `${address}/other` });
  expect(await kept()).toMatchObject({ stale: true, models: [] });
  expect(requests()).toHaveLength(1);
});

test("the TypeScript SDK completes a turn with `tiller agent`", async () => {
  const { box } = await sandbox();
  const agent = box.spawn(binary("tiller"), ["agent", "--model", "anthropic:scripted"]);
  let reply = "";
  const { agent: asks, client: answers } = acp.methods;
  const result = await acp
    .client({ name: "independent" })
    .onNotification(answers.session.update, ({ params: { update } }) => {
      if (update.sessionUpdate === "agent_message_chunk") reply += update.content.text;
    })
    .onRequest(answers.fs.readTextFile, ({ params }) => ({ content: box.read(params.path) }))
    .connectWith(acp.ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout)), async (link) => {
      await link.request(asks.initialize, { protocolVersion: 1, clientCapabilities: { fs: { readTextFile: true } } });
      const { sessionId } = await link.request(asks.session.new, { cwd: box.ws, mcpServers: [] });
      const prompt = [{ type: "text", text: `read ${box.path("notes.txt")}` }];
      return link.request(asks.session.prompt, { sessionId, prompt });
    });
  expect([result.stopReason, reply]).toEqual(["end_turn", expect.stringMatching(/Tool result:.*one.*two/s)]);
  agent.stdin.end();
  expect(await agent.ended).toEqual([0, null]);
  expect(await box.tiller(["agent", "--model", "acp:demo"])).toMatchObject({ status: 2, stdout: "" });
});
