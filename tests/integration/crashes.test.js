// Kills Tiller at seeded moments. `ROUNDS=1000 npm test -- integration crashes` runs longer, and SEED picks other ones.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { seeded } from "../support/random.js";
import { Sandbox } from "../support/sandbox.js";
import { openWhole, shownAfter } from "../support/shown.js";

const { ROUNDS = 20, SEED = "crash" } = process.env;
const ROUNDS_PER_HOME = 10;
const FILES = [..."abcdefgh"];
const LINES = 300;

const turns = {
  stream: async ({ say, tool, sleep }) => {
    for (let count = 0; ; count++) {
      say(`${count} `);
      if (count % 200 === 199) tool({ toolCallId: `t${count}`, status: "completed" });
      if (count % 10 === 0) await sleep(1);
    }
  },
  write: async ({ write, ws, files, lines }) => {
    for (const name of files) await write(`${ws}/${name}`, `${process.hrtime.bigint()}\n`.repeat(lines));
  },
  // The agent's own writes are atomic, so a half-written file can only be Tiller's.
  edit: ({ tool, fs, ws, out, files, lines }) => {
    tool({ kind: "execute", status: "in_progress" });
    for (const name of files) {
      fs.writeFileSync(`${out}/next`, `${process.hrtime.bigint()}\n`.repeat(lines));
      fs.renameSync(`${out}/next`, `${ws}/${name}`);
    }
    tool({ sessionUpdate: "tool_call_update", status: "completed" });
  },
  command: async ({ request, childProcess, sleep }) => {
    childProcess.spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
    await request("terminal/create", { command: "setsid sleep 600 & while :; do echo tick; sleep 0.01; done" });
    await sleep(20);
  },
};

/** Allows whatever is asked until the turn ends. After the kill `open` gets no answer, which stops the loop. */
async function turn(thread, text) {
  await thread.send(text);
  for (;;) {
    const { state } = await thread.open();
    if (state.turn.phase === "idle") return;
    const [decision] = state.decisions;
    if (decision) await thread.call("agent_decide", { decisionId: decision.id, answer: { optionId: "allow" } });
    else await sleep(2);
  }
}

async function revertLast(thread, kind) {
  const scope = { type: "entry", entryId: (await thread.open()).entries.findLast((entry) => entry.kind === kind).id };
  const outcomes = await thread.call("changes_revert", { scope, files: await thread.call("changes_list", { scope }) });
  expect(outcomes.map(({ status }) => status)).toEqual(FILES.map(() => "reverted"));
}

/** Each repeats its step until the kill, so that any moment finds Tiller at work. */
const SCENES = {
  streaming: { step: (thread) => turn(thread, "stream") },
  approving: { step: (thread) => turn(thread, "write") },
  checkpointing: { step: (thread) => turn(thread, "edit") },
  commanding: { step: (thread) => turn(thread, "command") },
  rewinding: {
    prepare: (thread) => turn(thread, "edit").then(() => revertLast(thread, "user")),
    step: (thread) => revertLast(thread, "restore"),
  },
};

async function expectNothingBroken(box, round) {
  await expect.poll(() => box.processes(), { message: round }).toEqual([]);
  for (const name of FILES) expect(box.read(name), round).toMatch(new RegExp(`^(\\d+\\n)\\1{${LINES - 1}}$`));
}

/** Call it only after Tiller has reopened the databases, or sqlite3 would recover them in its place. */
function expectSoundDatabases(box, round) {
  const databases = readdirSync(box.data, { recursive: true }).filter((name) => name.endsWith(".db"));
  expect(databases).toContain("tiller.db");
  for (const name of databases) {
    const verdict = execFileSync("sqlite3", ["-cmd", ".timeout 10000", join(box.data, name), "PRAGMA integrity_check"]);
    expect(String(verdict), `${round}: ${name}`).toBe("ok\n");
  }
}

function start(box) {
  const core = new Core(box);
  core.process.stdin.on("error", () => {}); // A call may be written just after the kill.
  return core;
}

const homes = Array.from({ length: Math.ceil(ROUNDS / ROUNDS_PER_HOME) }, (_, index) => `${SEED}-${index}`);

test.each(homes)("kills lose nothing that was shown, and leave nothing behind (%s)", async (seed) => {
  const random = seeded(seed);
  const box = new Sandbox().mock({ turns, values: { files: FILES, lines: LINES } });
  for (const name of FILES) box.write(name, "0\n".repeat(LINES));

  // The first start migrates the database from nothing.
  const migrating = start(box);
  while (!existsSync(join(box.data, "tiller.db"))) await sleep(1);
  await sleep(random(15));
  await migrating.kill();
  let thread = await start(box).newThread();

  for (let count = 0; count < ROUNDS_PER_HOME; count++) {
    const [scene, { prepare, step }] = Object.entries(SCENES)[count % Object.keys(SCENES).length];
    const round = `round ${count}, ${scene}`;
    await prepare?.(thread);
    const before = await openWhole(thread);
    const work = async (thread) => {
      for (;;) await step(thread);
    };
    await Promise.race([work(thread), sleep(random(300))]);
    await thread.core.kill();
    const batches = thread.batches().filter(({ seq }) => seq > before.seq);
    await expectNothingBroken(box, round);

    thread = start(box).thread(thread.id);
    const { entries, state } = await openWhole(thread);
    for (const { id, kind, text = "" } of shownAfter(batches, before).entries) {
      expect([entries[id]?.kind, (entries[id]?.text ?? "").slice(0, text.length)], round).toEqual([kind, text]);
    }
    expect(state, round).toMatchObject({ turn: { phase: "idle" }, decisions: [], unsaved: null });
    const isOpen = ({ status }) => ["pending", "in_progress"].includes(status);
    expect(entries.filter(isOpen), round).toEqual([]);
    expect(await thread.say(round)).toBe(`You said: ${round}`);
    expect(readdirSync(box.ws), round).toEqual(FILES);
    expectSoundDatabases(box, round);
  }
});
