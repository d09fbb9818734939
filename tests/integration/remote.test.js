import { createServer, request } from "node:http";
import { pipeline } from "node:stream";
import { agent } from "@agentclientprotocol/sdk";
import { createNodeHttpHandler, createNodeWebSocketUpgradeHandler } from "@agentclientprotocol/sdk/experimental/node";
import { AcpServer } from "@agentclientprotocol/sdk/experimental/server";
import { describe, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { addRemote, connected, listen, makeCertificate, serve, TOKEN, Wire } from "../remote/network.js";
import { Core, restart } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";

const open = (box) => new Core(box).newThread("acp:far");

describe.each(["ws", "http"])("over %s", (scheme) => {
  async function start(script, { env, settings } = {}) {
    const box = new Sandbox().mock(script);
    Object.assign(box.env, env);
    const wire = await Wire.to(box, (await serve(box)).port);
    addRemote(box, `${scheme}://127.0.0.1:${wire.port}`, settings);
    return { box, wire, thread: await open(box) };
  }

  test("an agent gets its own cwd and nothing of this machine", async () => {
    const turns = {
      pry: async ({ read, run, request, say, ws }) =>
        say(JSON.stringify([await read(`${ws}/a`), await run("ls"), await request("_tiller/denied_reads")])),
    };
    const { box, thread } = await start({ turns }, { settings: { cwd: "/srv/only there" } });
    box.write("a", "private").write(`${box.data}/mcp.json`, JSON.stringify({ mcpServers: { a: { command: "cat" } } }));
    expect(JSON.parse(await thread.say("pry"))).toMatchObject(Array(3).fill({ error: { code: -32601 } }));
    expect(box.sent("session/new")).toEqual([{ cwd: "/srv/only there", mcpServers: [] }]);
    const { fs, terminal } = box.sent("initialize")[0].clientCapabilities;
    expect([fs?.readTextFile, fs?.writeTextFile, terminal].filter(Boolean)).toEqual([]);
    expect((await thread.state()).connection).toEqual({ status: "connected" });
  });

  test("local access, once turned on, gives it files with the diff card and stdio MCP servers", async () => {
    const turns = { write: ({ write, ws }) => write(`${ws}/a`, "new\n") };
    const { box, thread } = await start({ turns }, { settings: { localAccess: true } });
    box.write(`${box.data}/mcp.json`, JSON.stringify({ mcpServers: { a: { command: "cat" } } }));
    await thread.send("write");
    expect(await thread.decide("allow_once")).toMatchObject({ subject: "edit" });
    await thread.ended();
    expect(box.read("a")).toBe("new\n");
    expect(box.sent("session/new")[0].mcpServers).toMatchObject([{ name: "a" }]);
  });

  test("a fast reply arrives whole and in order, and Stop reaches the agent", async () => {
    const count = ({ say, cancelled }) => {
      for (let number = 0; number < 3000; number++) say(`${number}é `);
      return cancelled();
    };
    const { box, thread } = await start({ turns: { count } });
    await thread.send("count");
    const whole = Array.from({ length: 3000 }, (_, number) => `${number}é `).join("");
    await expect.poll(async () => (await thread.texts("agent"))[0] === whole).toBe(true);
    await thread.call("agent_cancel");
    expect(await thread.ended()).toMatchObject({ stopReason: "cancelled" });
    expect(box.sent("session/cancel")).toHaveLength(1);
  });

  test("threads share a link, which outlasts one of them, and ends with Tiller", async () => {
    const { box, thread } = await start();
    await thread.send("one");
    const other = await thread.core.newThread("acp:far");
    expect(await Promise.all([thread.reply(), other.say("two")])).toEqual(["You said: one", "You said: two"]);
    await other.call("thread_delete");
    await expect.poll(() => box.sent("session/close")).toHaveLength(1);
    expect(await thread.say("three")).toBe("You said: three");
    expect(box.sent("initialize")).toHaveLength(1);
    await thread.core.quit();
    await expect.poll(() => box.agentProcesses()).toEqual([]);
  });

  test("a session that was closed is loaded again on the same link, also after many that were not found", async () => {
    const load = ({ params, say }) =>
      params.sessionId.startsWith("gone") ? Promise.reject({ code: -32002, message: "No such session" }) : say("Back");
    const capabilities = { loadSession: true, sessionCapabilities: { close: {} } };
    const { box, thread } = await start({ capabilities, methods: { "session/load": load } });
    await thread.turn("one");
    const other = await thread.core.newThread("acp:far");
    await other.turn("two");
    await other.call("thread_delete");
    await expect.poll(() => box.sent("session/close")).toHaveLength(1);
    const taker = await thread.core.newThread("acp:far");
    const take = (sessionId) => taker.call("thread_import", { sessionId });
    for (let count = 0; count < 40; count++) await expect(take(`gone${count >> 1}`)).rejects.toThrow("No such session");
    await take(box.sent("session/close")[0].sessionId);
    expect([await taker.texts("agent"), box.sent("initialize").length]).toEqual([["Back"], 1]);
  });

  test("a changed cwd reaches a thread that has begun, by handover", async () => {
    const { box, wire, thread } = await start();
    await thread.turn("remember plum");
    addRemote(box, `${scheme}://127.0.0.1:${wire.port}`, { cwd: "/srv/right" });
    await thread.turn("next");
    expect(box.sent("session/new").map(({ cwd }) => cwd)).toEqual([box.out, "/srv/right"]);
    expect(box.prompts().at(-1)).toEqual([expect.stringContaining("remember plum"), "next"]);
  });

  test("a link cut in mid-reply interrupts the turn, comes back by itself, and sends nothing again unasked", async () => {
    const work = async ({ say, signal }) => {
      say("Half");
      await signal("go");
      say(" done");
    };
    const { box, wire, thread } = await start({ turns: { work } });
    await thread.send("work");
    await expect.poll(() => thread.texts("agent")).toEqual(["Half"]);
    wire.cut();
    expect((await thread.ended()).message).toMatch(/^This turn was interrupted\. far lost its connection/);
    await thread.until(({ connection }) => connection?.retryAt && /cannot be reached/.test(connection.reason));
    wire.mend();
    await connected(thread);
    const [{ sessionId }] = box.sent("session/prompt");
    expect(box.sent("session/resume")).toEqual([{ sessionId, cwd: box.out, mcpServers: [] }]);
    expect(box.prompts()).toEqual([["work"]]);
    expect(await thread.state()).toMatchObject({ canRetry: true });

    box.signal("go");
    await thread.call("agent_retry");
    expect(await thread.reply()).toBe("Half done");
    expect(await thread.texts("notice")).toHaveLength(1);
  });

  test("a link cut with an approval open retires it, and a lost session is handed over", async () => {
    const { box, wire, thread } = await start({
      turns: { ask: ({ ask }) => ask({ kind: "execute" }) },
      methods: { "session/resume": () => Promise.reject({ code: -32002, message: "No such session" }) },
    });
    await thread.turn("remember plum");
    await thread.send("ask");
    const decision = await thread.decision();
    wire.cut();
    await thread.ended();
    expect(await thread.state()).toMatchObject({ decisions: [], canRetry: true });
    await expect(thread.call("agent_decide", { decisionId: decision.id, answer: { optionId: "y" } })).rejects.toThrow();
    wire.mend();
    await connected(thread);
    await thread.turn("next");
    expect(box.prompts().at(-1)).toEqual([expect.stringContaining("remember plum"), "next"]);
  });

  test("both ends keep a quiet link, and give up one that has gone silent", async () => {
    const env = { TILLER_KEEP_ALIVE: "1" };
    const turns = { quiet: ({ sleep, say }) => sleep(4000).then(() => say("Still here")), wait: (kit) => kit.ask() };
    const { box, wire, thread } = await start({ turns }, { env });
    expect(await thread.say("quiet")).toBe("Still here");
    await thread.send("wait");
    await thread.decision();
    wire.silence();
    expect((await thread.ended()).message).toContain("interrupted");
    await expect.poll(() => box.agentProcesses()).toEqual([]);
    wire.mend();
    await connected(thread);
    expect(await thread.say("back")).toBe("You said: back");
    expect(box.sent("_tiller/ping")).toEqual([]);
  });

  test("the transcript opens while the agent is out of reach, which does not count as a lost session", async () => {
    const { box, wire, thread: first } = await start();
    await first.turn("one");
    wire.cut();
    const thread = await restart(first);
    expect(await thread.texts("agent")).toEqual(["You said: one"]);
    expect((await thread.turn("two")).message).toContain(`far cannot be reached at 127.0.0.1:${wire.port}`);
    wire.mend();
    await thread.call("agent_reconnect");
    await connected(thread);
    await thread.call("agent_retry");
    expect(await thread.reply()).toBe("You said: two");
    expect(box.sent("session/new")).toHaveLength(1);
  });

  test("a wrong token is reported, not tried again, and kept out of the log", async () => {
    const { box, wire, thread } = await start({}, { env: { FAR_TOKEN: "not-the-right-token" } });
    expect((await thread.turn("hi")).message).toMatch(/^far rejected the token \(HTTP 401/);
    expect(await connected(thread, "failed")).toMatchObject({ reason: expect.stringContaining("rejected the token") });
    expect([wire.dials, box.agentProcesses()]).toEqual([1, []]);
    expect(JSON.stringify(await thread.call("agent_log", { model: "acp:far" }))).not.toContain("not-the-right");
  });

  test("TLS works with a trusted authority, and is refused with any other", async () => {
    const box = new Sandbox().mock();
    const trusted = makeCertificate(box, "trusted");
    const stranger = makeCertificate(box, "stranger");
    const { port } = await serve(box);
    box.env.SSL_CERT_FILE = trusted.authority;
    addRemote(box, `${scheme}s://127.0.0.1:${(await Wire.to(box, port, stranger)).port}/acp`);
    const thread = await open(box);
    expect((await thread.turn("hi")).message).toContain("a certificate that this machine does not trust");
    await connected(thread, "failed");
    expect(box.sent("initialize")).toEqual([]);

    addRemote(box, `${scheme}s://127.0.0.1:${(await Wire.to(box, port, trusted)).port}/acp`);
    expect(await thread.say("hi")).toBe("You said: hi");
  });

  test.each([
    [404, /is not at that URL.*HTTP 404/],
    [200, /does not speak ACP/],
    [307, /follows no redirect/],
  ])("a server that answers %i is told apart", async (status, message) => {
    const box = new Sandbox();
    const paths = [];
    const server = createServer((request, response) => {
      paths.push(request.url);
      response.writeHead(status, { location: "/moved", connection: "close" }).end("<html>");
    });
    box.stops.push(() => server.close());
    addRemote(box, `${scheme}://127.0.0.1:${await listen(server)}/agents/a`);
    expect((await (await open(box)).turn("hi")).message).toMatch(message);
    expect(paths).toEqual(["/agents/a"]);
  });

  test("the TypeScript SDK's server streams, asks, answers pings and resumes", async () => {
    const box = new Sandbox();
    const resumed = [];
    const app = agent({ name: "peer" })
      .onRequest("initialize", () => ({
        protocolVersion: 1,
        agentCapabilities: { sessionCapabilities: { resume: {} } },
      }))
      .onRequest("session/new", () => ({ sessionId: "s" }))
      .onRequest("session/resume", ({ params }) => resumed.push(params.sessionId) && {})
      .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client }) => {
        const options = [{ optionId: "y", name: "Yes", kind: "allow_once" }];
        const question = { sessionId, toolCall: { toolCallId: prompt[0].text }, options };
        const { outcome } = await client.request("session/request_permission", question);
        await new Promise((resolve) => setTimeout(resolve, prompt[0].text === "slow" ? 4000 : 0));
        for (const text of ["Chose ", outcome.optionId]) {
          const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
          await client.notify("session/update", { sessionId, update });
        }
        return { stopReason: "end_turn" };
      });
    const acp = new AcpServer({ createAgent: () => app });
    const server = createServer(createNodeHttpHandler(acp));
    server.on("upgrade", createNodeWebSocketUpgradeHandler(acp, new WebSocketServer({ noServer: true })));
    box.stops.push(() => server.close() && acp.close());
    const wire = await Wire.to(box, await listen(server));
    Object.assign(box.env, { TILLER_KEEP_ALIVE: "1", FAR_TOKEN: TOKEN });
    const thread = await open(addRemote(box, `${scheme}://127.0.0.1:${wire.port}`));
    const allow = (text) => thread.send(text).then(() => thread.decide("allow_once").then(() => thread.reply()));

    expect(await allow("slow")).toBe("Chose y");
    wire.cut();
    await connected(thread, "reconnecting");
    wire.mend();
    await connected(thread);
    expect([await allow("again"), resumed, await thread.texts("notice")]).toEqual(["Chose y", ["s"], []]);
  });
});

test("behind a proxy, an answer that it finds too large fails alone, and its cookie outlasts the link", async () => {
  const turns = { peek: async ({ read, say, ws }) => say((await read(`${ws}/big`)).error.message) };
  const box = new Sandbox().mock({ turns }).write("big", "x".repeat(2 << 20));
  const { port } = await serve(box);
  const greetings = [];
  const proxy = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    if (headers["content-length"] > 1 << 20) return incoming.resume().on("end", () => outgoing.writeHead(413).end());
    if (!headers["acp-connection-id"]) greetings.push(headers.cookie);
    const forwarded = request({ host: "127.0.0.1", port, path: url, method, headers }, (answer) => {
      outgoing.writeHead(answer.statusCode, { ...answer.headers, "set-cookie": "backend=7" }).flushHeaders();
      pipeline(answer, outgoing, () => {});
    });
    pipeline(incoming, forwarded, () => {});
  });
  box.stops.push(() => proxy.close());
  const thread = await open(addRemote(box, `http://127.0.0.1:${await listen(proxy)}`, { localAccess: true }));
  expect(await thread.say("peek")).toContain("HTTP 413");
  await thread.call("agent_restart");
  await thread.turn("again");
  addRemote(box, `${box.agents.at(-1).url}/acp?another`);
  await thread.turn("elsewhere");
  expect(greetings).toEqual([undefined, "backend=7", undefined]);
});

test("a token that would leave this machine unencrypted is pointed out without dialling", async () => {
  const box = addRemote(new Sandbox(), "ws://agent.invalid");
  const core = new Core(box);
  const exposes = async (url) => {
    addRemote(box, url);
    return (await core.call("agent_whereabouts", { model: "acp:far" })).exposesToken;
  };
  for (const url of ["ws://agent.invalid", "http://localhost.invalid"]) expect(await exposes(url)).toBe(true);
  for (const url of ["wss://agent.invalid", "ws://localhost:1", "http://[::1]:1"])
    expect(await exposes(url)).toBe(false);
});

test("a command that relays to another machine gets that machine's cwd, also on resume", async () => {
  const box = new Sandbox().mock({ settings: { cwd: "/srv/only there" } });
  const thread = await new Core(box).newThread();
  await thread.turn("one");
  await (await restart(thread)).turn("two");
  const sessions = [...box.sent("session/new"), ...box.sent("session/resume")];
  expect(sessions.map(({ cwd }) => cwd)).toEqual(["/srv/only there", "/srv/only there"]);
});
