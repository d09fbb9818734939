import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { Core, restart, start } from "../support/core.js";
import { Disk } from "../support/disk.js";
import { binary, Sandbox } from "../support/sandbox.js";

/** With this limit every write to a file fails, as on a full disk, provided that the signal is ignored. */
const limitFiles = (pid, bytes) => execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);
const IGNORING_THE_SIGNAL = ["-c", `trap '' XFSZ; exec "$@"`, "sh"];
const integrity = (box) =>
  execFileSync("sqlite3", [join(box.data, "tiller.db"), "PRAGMA integrity_check(threads)"], { encoding: "utf8" });

const FILLING = {
  turns: {
    go: async ({ say, signal, cancelled }) => {
      say("stored");
      await signal("full");
      const stopped = cancelled();
      say(" lost");
      return stopped;
    },
  },
};

test("a full disk stops the turn and says so, shows nothing unsaved, and the thread goes on once there is room", async () => {
  const { box, thread: blank } = await start(FILLING);
  const spawn = box.spawn.bind(box);
  box.spawn = (program, args, options) => spawn("sh", [...IGNORING_THE_SIGNAL, program, ...args], options);
  const thread = await restart(blank);
  await thread.send("go");
  await expect.poll(() => thread.texts("agent")).toEqual(["stored"]);
  limitFiles(thread.core.box.service().pid, 0);
  box.signal("full");
  expect(await thread.until((state) => state.unsaved)).toMatch(/cannot be saved.*disk has room/);
  await expect.poll(() => box.sent("session/cancel")).toHaveLength(1);
  await expect(thread.send("more")).rejects.toThrow("cannot be saved");
  expect(JSON.stringify(thread.batches())).not.toContain(" lost");
  expect(await thread.core.call("search", { query: "stored" })).toMatchObject([{ snippet: "stored" }]);

  limitFiles(thread.core.box.service().pid, "unlimited");
  expect(await thread.say("again")).toBe("You said: again");
  expect((await thread.state()).unsaved).toBeNull();
  expect(await thread.texts("user")).toEqual(["go", "again"]);
  expect(box.prompts().flat()).not.toContain("more");
  expect(integrity(box)).toBe("ok\n");
});

test("on a full disk, tiller run fails having printed only what it stored", async () => {
  const box = new Sandbox().mock(FILLING);
  const run = box.spawn("sh", [...IGNORING_THE_SIGNAL, binary("tiller"), "run", "--model", "acp:mock", "go"]);
  let printed = "";
  run.stdout.on("data", (piece) => (printed += piece));
  await expect.poll(() => printed).toBe("stored");
  limitFiles(box.service().pid, 0);
  box.signal("full");
  expect(await text(run.stderr)).toContain("cannot be saved");
  expect([(await run.ended)[0], printed.trim()]).toEqual([1, "stored"]);
});

test("on a read-only disk no turn starts, and the error names the place", async () => {
  const { box, core } = await start();
  await core.quit();
  const readOnly = `mount --bind -o ro "$TILLER_HOME" "$TILLER_HOME" && exec "$@"`;
  const args = [
    "--map-root-user",
    "--mount",
    "sh",
    "-c",
    readOnly,
    "sh",
    binary("tiller"),
    "run",
    "--model",
    "acp:mock",
    "hi",
  ];
  const run = box.spawn("unshare", args);
  expect(await text(run.stderr)).toMatch(new RegExp(`Could not open ${box.data}/tiller.db: Read-only file system`));
  expect([(await run.ended)[0], box.prompts()]).toEqual([1, []]);
});

test.each([
  ["full", /disk that holds .* is full/, (disk) => disk.fill(), (disk) => disk.makeRoom()],
  ["read-only", /Read-only file system/, (disk) => disk.mount("ro"), (disk) => disk.mount("rw")],
])(
  "on a %s disk threads can be read, the cause is named, and work goes on once it is put right",
  async (_, cause, spoil, mend) => {
    const box = new Sandbox().mock();
    const disk = await Disk.under(box);
    await box.tiller(["run", "--model", "acp:mock", "saved"]);
    await box.stopService();
    spoil(disk);
    expect((await box.tiller(["threads"])).stdout).toContain("saved");
    await box.stopService();
    mend(disk);
    // What a killed Tiller wrote is only in SQLite's log, whose index a backup or a restart of the machine may lose.
    const killed = await new Core(box).newThread();
    await killed.turn("logged");
    await killed.core.kill();
    disk.run("rm tiller.db-shm");
    spoil(disk);

    const core = new Core(box);
    const thread = core.thread(killed.id);
    expect((await core.call("app_start")).warning).toMatch(cause);
    expect((await thread.open()).entries.at(-1).text).toBe("You said: logged");
    expect(await core.call("search", { query: "said logged" })).toHaveLength(1);
    await expect(thread.send("refused")).rejects.toThrow(cause);
    mend(disk);
    expect(await thread.say("again")).toBe("You said: again");
    expect(await thread.texts("user")).toEqual(["logged", "again"]);
    await expect.poll(() => box.json(["service", "status"])).toMatchObject({ pid: box.service().pid });
  },
);

test("a turn that a full disk stopped says so, also when a later Tiller closes it", async () => {
  const box = new Sandbox().mock({
    turns: { go: ({ say, signal }) => signal("full").then(() => say("x".repeat(1e6))) },
  });
  const disk = await Disk.under(box);
  const thread = await new Core(box).newThread();
  await thread.send("go");
  await expect.poll(() => box.prompts()).toHaveLength(1);
  disk.fill();
  box.signal("full");
  expect(await thread.until((state) => state.unsaved)).toMatch(/disk that holds .* is full/);
  await thread.core.kill();
  disk.makeRoom();
  const { entries } = await new Core(box).open(thread.id);
  expect(entries.at(-1).text).toContain("it could not be saved");
});

test("a window and several runs stream into one store at once while it is searched, and each keeps all of its reply", async () => {
  const count = async ({ say, sleep }) => {
    for (let number = 0; number < 100; number++) await sleep(3).then(() => say(`${number} `));
  };
  const whole = Array.from({ length: 100 }, (_, number) => `${number} `).join("");
  const { box, core, thread } = await start({ turns: { count } });
  const runs = Promise.all(Array.from({ length: 4 }, () => box.tiller(["run", "--model", "acp:mock", "count"])));
  await thread.send("count");
  await expect.poll(() => core.call("search", { query: "99" })).toHaveLength(5);
  expect((await runs).map(({ status, stdout }) => [status, stdout])).toEqual(Array(4).fill([0, `${whole}\n`]));
  const threads = (await core.call("threads_list")).map(({ id }) => core.thread(id));
  await Promise.all(threads.map((each) => each.open()));
  expect(await Promise.all(threads.map((each) => each.reply()))).toEqual(Array(5).fill(whole));
  expect(integrity(box)).toBe("ok\n");
});
