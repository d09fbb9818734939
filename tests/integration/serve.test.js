import { once } from "node:events";
import { connect } from "node:net";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { addRemote, connected, serve, TOKEN } from "../remote/network.js";
import { Core } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";

const INITIALIZE = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: { protocolVersion: 1 } });
const AUTHORIZED = { authorization: `Bearer ${TOKEN}` };

async function post({ port }, headers, body = INITIALIZE) {
  const options = { method: "POST", headers: { "content-type": "application/json", ...headers }, body };
  return (await fetch(`http://127.0.0.1:${port}/acp`, options)).status;
}

async function dial({ port }, headers = AUTHORIZED) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/acp`, { headers });
  await once(socket, "open");
  return socket.on("error", () => {});
}

test("without a token of the user's it makes one, and lets in nobody else and no web page", async () => {
  const box = new Sandbox().mock();
  const server = await serve(box, { env: {} });
  const right = { authorization: `Bearer ${server.said.match(/^Token: (\w{64})$/m)[1]}` };
  for (const [headers, status] of [
    [{}, 401],
    [AUTHORIZED, 401],
    [{ ...right, origin: `http://127.0.0.1:${server.port}` }, 403],
  ]) {
    expect(await post(server, headers)).toBe(status);
    await expect(dial(server, headers)).rejects.toThrow(String(status));
  }
  expect(box.frames()).toEqual([]);
  expect(await post(server, right)).toBe(200);
});

test("the agent is not given the token, and a message may span lines", async () => {
  const initialize = () => ({ token: process.env.TILLER_SERVE_TOKEN ?? null, cwd: process.cwd() });
  const box = new Sandbox().mock({ methods: { initialize } });
  const server = await serve(box);
  const socket = await dial(server);
  socket.send(JSON.stringify(JSON.parse(INITIALIZE), null, 2));
  expect(JSON.parse((await once(socket, "message"))[0]).result).toEqual({ token: null, cwd: box.out });
  expect(server.said).not.toContain(TOKEN);
});

test("clients past the limit are turned away until one leaves", async () => {
  const box = new Sandbox().mock();
  const server = await serve(box, { args: ["--max-clients", "1"] });
  const first = await dial(server);
  await expect.poll(() => box.agentProcesses()).toHaveLength(1);
  await expect(dial(server)).rejects.toThrow("503");
  expect(await post(server, AUTHORIZED)).toBe(503);
  first.terminate();
  await expect.poll(() => post(server, AUTHORIZED)).toBe(200);
  expect(box.agentProcesses()).toHaveLength(1);
});

test("connections that show no token are few and short-lived, and cost a client that has one nothing", async () => {
  const box = new Sandbox().mock();
  const server = await serve(box);
  const client = await dial(server);
  const strangers = Array.from({ length: 64 }, () => connect(server.port, "127.0.0.1").resume());
  await Promise.all(strangers.map((socket) => once(socket, "connect")));
  for (const socket of strangers.slice(32)) socket.write("POST /acp HTTP/1.1\r\n");
  const closed = strangers.map((socket) => once(socket, "close"));
  expect(await post(server, AUTHORIZED)).toBe(200);
  await Promise.race(closed);
  expect(strangers.filter((socket) => socket.closed)).toHaveLength(1);
  await Promise.all(closed);
  client.send(INITIALIZE);
  expect(JSON.parse((await once(client, "message"))[0]).result.protocolVersion).toBe(1);
});

test("a message over 16 MiB ends its link and never reaches the agent", async () => {
  const box = new Sandbox().mock();
  const socket = await dial(await serve(box));
  const half = "x".repeat(9 << 20);
  socket.send(`{"jsonrpc":"2.0","method":"big","params":{"a":"${half}`, { fin: false });
  socket.send(`${half}"}}`);
  await new Promise((resolve) => socket.on("close", resolve));
  await expect.poll(() => box.agentProcesses()).toEqual([]);
  expect(box.frames()).toEqual([]);
});

test("an agent whose HTTP client never comes back is ended", async () => {
  const box = new Sandbox().mock();
  const server = await serve(box, { env: { TILLER_SERVE_TOKEN: TOKEN, TILLER_KEEP_ALIVE: "1" } });
  expect(await post(server, AUTHORIZED)).toBe(200);
  await expect.poll(() => server.said).toContain("A client left");
  expect(box.agentProcesses()).toEqual([]);
});

test.each(["ws", "http"])("an agent that dies is reported, and its %s client gets a new one", async (scheme) => {
  const die = ({ say }) => {
    say("a");
    console.error("out of memory");
    process.exit(3);
  };
  const box = new Sandbox().mock({ turns: { die } });
  const server = await serve(box);
  const thread = await new Core(addRemote(box, `${scheme}://127.0.0.1:${server.port}`)).newThread("acp:far");
  expect((await thread.turn("die")).type).toBe("failed");
  expect(await thread.texts("agent")).toEqual(["a"]);
  await expect.poll(() => server.said).toMatch(/mock exited with status 3.*\nout of memory/);
  await connected(thread);
  expect(await thread.say("again")).toBe("You said: again");
});

test("Ctrl-C ends the agents and exits cleanly", async () => {
  const box = new Sandbox().mock({ ignoresEnd: true });
  const server = await serve(box);
  expect(await post(server, AUTHORIZED)).toBe(200);
  server.process.kill("SIGINT");
  expect(await server.process.ended).toEqual([0, null]);
  expect(box.agentProcesses()).toEqual([]);
});

test("wrong usage says what to do", async () => {
  const box = new Sandbox().mock();
  const { port } = await serve(box);
  addRemote(box, `ws://127.0.0.1:${port}`);
  const fails = async (args, status, words) =>
    expect(await box.tiller(["serve", ...args])).toMatchObject({ status, stderr: expect.stringContaining(words) });
  await fails(["nobody"], 2, "There is no agent");
  await fails(["far"], 2, "Only an agent with a command");
  await fails(["mock", "--listen", "127.0.0.1"], 2, "HOST:PORT");
  await fails(["mock", "--listen", String(port)], 1, "Choose another with --listen");
  box.env.TILLER_SERVE_TOKEN = "";
  await fails(["mock"], 2, "at least 16");
});
