// Seeded interleavings across threads that share an agent. `ROUNDS=200 npm test -- integration orderings` runs more.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { seeded } from "../support/random.js";
import { Sandbox } from "../support/sandbox.js";
import { openWhole, shownAfter } from "../support/shown.js";

const { ROUNDS = 6, SEED = "order" } = process.env;
const MOVES = 120;
const STEPS = 6;

/** A prompt is `#NUMBER:STEPS`, one letter a step. After each step the agent says `[NUMBER.STEP]`. */
async function play({ params, say, tool, ask, read, write, request, send, sleep, ws, memory }) {
  const steps = {
    s: () => sleep(3),
    t: (id) => tool({ toolCallId: id, status: "in_progress" }),
    a: (id) => ask({ toolCallId: id }),
    b: (id) => Promise.all([ask({ toolCallId: `${id}a` }), ask({ toolCallId: `${id}b` })]),
    r: () => read(`${ws}/shared`),
    w: (id) => write(`${ws}/shared`, `${id}\n`),
    c: async () => request("terminal/release", (await request("terminal/create", { command: "true" })).result),
    // It does not wait for the answer, and so may end the turn first.
    l: (id) => void ask({ toolCallId: id }),
    x: async (id) => {
      memory.withdrawn = (memory.withdrawn ?? 0) + 1;
      const requestId = `w${memory.withdrawn}`;
      const options = [{ optionId: "y", name: "Yes", kind: "allow_once" }];
      const question = { sessionId: params.sessionId, toolCall: { toolCallId: id }, options };
      send({ id: requestId, method: "session/request_permission", params: question });
      await sleep(2);
      send({ method: "$/cancel_request", params: { requestId } });
    },
  };
  for (const [, number, letters] of params.prompt.at(-1).text.matchAll(/#(\d+):(\w+)/g)) {
    for (const [index, letter] of [...letters].entries()) {
      await steps[letter](`${number}.${index}`);
      say(`[${number}.${index}]`);
    }
  }
  return { stopReason: "end_turn" };
}

/** A question or queue can be gone by the time a move reaches it, which is a usage error. Any other is a fault. */
function unlessOvertaken(error) {
  if (error.code !== "usage") throw error;
}

async function answer(thread, random) {
  // Opening puts the other threads off screen, which varies how their batches are cut.
  const { decisions } = (await thread.open()).state;
  if (decisions.length === 0) return;
  const { id, options } = decisions[random(decisions.length)];
  const optionId = options.filter(({ kind }) => kind !== "allow_always")[random(options.length)]?.id;
  await thread.call("agent_decide", { decisionId: id, answer: { optionId } }).catch(unlessOvertaken);
}

/** Answers until nothing runs, and then checks that the batches of this process add up to the store. */
async function settle(threads, starts, random) {
  for (const [index, thread] of threads.entries()) {
    const compare = async () => {
      await answer(thread, random);
      const { entries, state } = await openWhole(thread);
      expect(state).toMatchObject({ turn: { phase: "idle" }, decisions: [] });
      const batches = thread.batches().filter(({ seq }) => seq > starts[index].seq);
      expect(batches.map(({ seq }) => seq - starts[index].seq)).toEqual(batches.map((_, count) => count + 1));
      expect(shownAfter(batches, starts[index])).toEqual({ entries, state });
      return true;
    };
    await expect.poll(compare).toBe(true);
  }
}

const rounds = Array.from({ length: ROUNDS }, (_, index) => [`${SEED}-${index}`, index % 2 ? "rough" : "calm"]);

test.each(rounds)("each request gets one answer, and nothing is lost or doubled (%s, %s)", async (seed, weather) => {
  const random = seeded(seed);
  const box = new Sandbox().mock({ methods: { "session/prompt": play } }).write("shared", "start\n");
  let core = new Core(box);
  let threads = [];
  while (threads.length < 3) {
    threads.push(await core.newThread());
    expect(await threads.at(-1).turn("hello")).toEqual({ type: "ended", stopReason: "end_turn" });
  }
  let starts = await Promise.all(threads.map(openWhole));
  const prompts = new Map(threads.map(({ id }) => [id, []]));

  const send = (thread, number) => {
    const text = `#${number}:${Array.from({ length: STEPS }, () => "sstabrwclx"[random(10)]).join("")}`;
    prompts.get(thread.id).push(text);
    return thread.send(text);
  };
  const relaunch = async () => {
    await (random(2) ? core.quit() : core.kill());
    core = new Core(box);
    threads = threads.map(({ id }) => core.thread(id));
    starts = await Promise.all(threads.map(openWhole));
  };
  const killAgent = () => {
    const agent = box.processes().find(({ command }) => /^\S*node .*agent\.mjs/.test(command));
    try {
      if (agent) process.kill(agent.pid, "SIGKILL");
    } catch {} // It had just ended.
  };
  const calm = [
    ...Array(3).fill(send),
    ...Array(8).fill((thread) => answer(thread, random)),
    (thread) => thread.call("agent_cancel"),
    (thread) => thread.call("queue_send").catch(unlessOvertaken),
    () => sleep(random(40)),
  ];
  const rough = [(thread) => thread.call("agent_restart"), killAgent, relaunch];
  for (let number = 0; number < MOVES; number++) {
    const moves = weather === "rough" && random(12) === 0 ? rough : calm;
    await moves[random(moves.length)](threads[random(threads.length)], number);
    await sleep(random(8));
  }
  await settle(threads, starts, random);

  const marks = (texts, pattern) => texts.join("").match(pattern) ?? [];
  const received = marks(
    box.prompts().map((blocks) => blocks.at(-1)),
    /#\d+:/g,
  );
  expect(received).not.toEqual([]);
  expect(received).toEqual([...new Set(received)]);
  for (const thread of threads) {
    const { entries, state } = await openWhole(thread);
    const texts = (kind) => entries.filter((entry) => entry.kind === kind).map(({ text }) => text);
    const kept = marks([...texts("user"), ...state.queue.map(({ text }) => text)], /#\d+:[a-z]{6}/g);
    expect(kept.toSorted()).toEqual(prompts.get(thread.id).toSorted());

    const said = marks(texts("agent"), /\[\d+\.\d\]/g);
    const expected = kept.flatMap((prompt) => {
      const number = Number.parseInt(prompt.slice(1), 10);
      const whole = received.includes(`#${number}:`) ? STEPS : 0;
      const length = weather === "calm" ? whole : said.filter((mark) => mark.startsWith(`[${number}.`)).length;
      return Array.from({ length }, (_, step) => `[${number}.${step}]`);
    });
    expect(said).toEqual(expected);
  }

  // The sandbox checks that no request got two answers. An agent that has ended needs no answer.
  const unanswered = () => {
    const living = box.processes().map(({ pid }) => pid);
    const frames = box.frames().filter(({ pid, message }) => living.includes(pid) && "id" in message);
    const key = ({ pid, message }) => `${pid}/${message.id}`;
    const answered = new Set(frames.filter(({ from, message }) => from === "client" && !message.method).map(key));
    return frames.filter((frame) => frame.from === "agent" && frame.message.method && !answered.has(key(frame)));
  };
  await expect.poll(unanswered).toEqual([]);
});
