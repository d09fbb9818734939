// A client that stops reading costs bounded memory, and holds up no one.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { addRemote, serve, TOKEN } from "../remote/network.js";
import { RUN } from "../support/asking.js";
import { Core, start } from "../support/core.js";
import { binary, Sandbox } from "../support/sandbox.js";
import { shownAfter } from "../support/shown.js";

const PIECES = 150;
const PIECE_BYTES = 250_000;
const turns = {
  flood: async ({ say, sleep, tool, pieces, bytes }) => {
    for (let piece = 0; piece < pieces; piece++) {
      say(`${piece} `.padEnd(bytes, "x"));
      if (piece % 10 === 9) tool({ toolCallId: `${piece}`, status: "completed" });
      await sleep(10);
    }
  },
  endless: async ({ say, sleep, cancelled }) => {
    setInterval(() => say("x".repeat(10_000)), 5);
    await Promise.all([cancelled(), sleep(1)]);
    return "cancelled";
  },
};
const FLOODING = { turns, values: { pieces: PIECES, bytes: PIECE_BYTES } };
const mebibytes = (pid) => Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/RssAnon:\s+(\d+)/)[1]) / 1024;

/** Returns the count once it has stopped growing. */
async function settled(count) {
  await expect.poll(count).toBeGreaterThan(0);
  for (let before = -1; ; await sleep(1000)) {
    if (before === count()) return before;
    before = count();
  }
}

test("a viewer that stops reading holds up no turn, and then learns what it missed", async () => {
  const { box, core, thread } = await start(FLOODING);
  await thread.open();
  process.kill(core.process.pid, "SIGSTOP");
  const { stdout } = await box.tiller(["run", "--thread", thread.id, "flood"]);
  expect(stdout.length).toBeGreaterThan(PIECES * PIECE_BYTES);
  process.kill(core.process.pid, "SIGCONT");
  await expect.poll(() => core.events.map(({ event }) => event)).toContain("missed");
  const { seq, state, entries } = await thread.open();
  expect([state.turn.phase, entries.filter(({ kind }) => kind === "tool").length]).toEqual(["idle", PIECES / 10]);
  expect(thread.batches().length).toBeLessThan(seq);
  // How large a batch is depends on the machine. Three come on top of the bound: the one that was being written, the
  // one that passed the bound, and the last that was dropped.
  const sizes = thread.batches().map((batch) => JSON.stringify(batch).length);
  const bounded = sizes.sort((a, b) => b - a).slice(3);
  expect(bounded.reduce((sum, size) => sum + size, 0)).toBeLessThan(9 << 20);
});

test("the stalled reader of a run holds up no turn, and still gets every byte once", async () => {
  const box = new Sandbox().mock(FLOODING);
  const run = box.spawn(binary("tiller"), [...RUN, "--json", "flood"]);
  await expect.poll(() => box.json(["threads"]), { interval: 500 }).toMatchObject([{ activity: "idle" }]);
  const [{ id }, ...lines] = (await text(run.stdout)).trim().split("\n").map(JSON.parse);
  expect(lines.pop()).toEqual({ type: "end", stopReason: "end_turn" });
  expect(lines.map(({ seq }) => seq)).toEqual(lines.map((_, index) => lines[0].seq + index));
  // What was missed comes as one batch.
  expect(Math.max(...lines.map(({ changes }) => changes.length))).toBeGreaterThan(5);
  expect(JSON.stringify(shownAfter(lines).entries) === JSON.stringify(await box.json(["show", id]))).toBe(true);
});

test("Ctrl-C cancels a run whose reader is stalled", async () => {
  const box = new Sandbox().mock(FLOODING);
  const run = box.spawn(binary("tiller"), [...RUN, "--json", "endless"]);
  await expect.poll(() => readFileSync(`/proc/${run.pid}/io`, "utf8").match(/wchar: (\d+)/)[1] > 100_000).toBe(true);
  await sleep(1000);
  run.kill("SIGINT");
  expect((await run.ended)[0]).toBe(130);
  expect(box.sent("session/cancel")).not.toEqual([]);
  await expect.poll(() => box.children()).toEqual([]);
});

const INITIALIZE = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: { protocolVersion: 1 } });
const AUTHORIZED = { authorization: `Bearer ${TOKEN}` };
const STALLING = {
  async WebSocket(port) {
    const socket = new WebSocket(`ws://127.0.0.1:${port}/acp`, { headers: AUTHORIZED }).on("error", () => {});
    await once(socket, "open");
    socket.send(INITIALIZE);
    socket.pause();
    return () => socket.resume();
  },
  async HTTP(port) {
    const url = `http://127.0.0.1:${port}/acp`;
    const first = await fetch(url, {
      method: "POST",
      headers: { ...AUTHORIZED, "content-type": "application/json" },
      body: INITIALIZE,
    });
    const headers = {
      ...AUTHORIZED,
      accept: "text/event-stream",
      "acp-connection-id": first.headers.get("acp-connection-id"),
    };
    const stream = await fetch(url, { headers });
    return () => void stream.body.pipeTo(new WritableStream()).catch(() => {});
  },
};

test.each(Object.keys(STALLING))(
  "a client of tiller serve that stops reading its %s pauses only its own agent",
  async (kind) => {
    const initialize = ({ send, fs, out, byDefault }) => {
      const flood = async () => {
        for (let count = 1; count <= 200; count++) {
          send({ method: "session/update", params: { text: "x".repeat(500_000) } });
          await new Promise((resolve) => process.stdout.write("", resolve));
          fs.appendFileSync(`${out}/sent`, ".");
        }
      };
      setTimeout(flood, 50);
      return byDefault();
    };
    const box = new Sandbox().mock({ methods: { initialize } });
    const resume = await STALLING[kind]((await serve(box)).port);
    const sent = () => box.read("../out/sent")?.length ?? 0;
    const paused = await settled(sent);
    expect(paused).toBeLessThan(80);
    resume();
    await expect.poll(sent).toBeGreaterThan(paused + 20);
  },
);

test("a remote agent that asks for files and reads no answers costs bounded memory", async () => {
  const box = new Sandbox().write("big.txt", `${"x".repeat(999)}\n`.repeat(1000));
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  box.stops.push(() => server.close());
  let hasAsked = false;
  server.on("connection", (socket) => {
    box.stops.push(() => socket.terminate());
    const send = (message) => socket.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
    socket.on("message", (line) => {
      const { id, method } = JSON.parse(line);
      if (method === "initialize") send({ id, result: { protocolVersion: 1 } });
      if (method === "session/new") send({ id, result: { sessionId: "s" } });
      if (method !== "session/prompt") return;
      socket.pause();
      const params = { sessionId: "s", path: box.path("big.txt") };
      for (let id = 0; id < 300; id++) send({ id, method: "fs/read_text_file", params });
      hasAsked = true;
    });
  });
  addRemote(box, `ws://127.0.0.1:${server.address().port}`, { localAccess: true, cwd: box.ws });
  await (await new Core(box).newThread("acp:far")).send("go");
  await expect.poll(() => hasAsked).toBe(true);
  const { pid } = box.service();
  const read = await settled(() => Math.floor(readFileSync(`/proc/${pid}/io`, "utf8").match(/rchar: (\d+)/)[1] / 2e6));
  expect([read < 50, mebibytes(pid) < 100]).toEqual([true, true]);
});
