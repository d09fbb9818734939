import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { expect, test } from "vitest";
import { restart, start } from "../support/core.js";
import { LINES, reviewing } from "../support/review.js";

const git = (cwd, args, input) => execFileSync("git", args, { cwd, input, encoding: "utf8" });
/** Every name, mode, link target and byte. */
const exactly = (cwd) =>
  execFileSync("sh", ["-c", "find . -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs -d '\\n' md5sum"], {
    cwd,
    encoding: "utf8",
  });
const MESS = `sed -i s/two/TWO/ a; printf '\\0\\1' > bin; chmod +x run; rm gone; ln -s a link; mkdir -p d/e; echo n > d/e/new`;
const messy = (box) => box.write("a", LINES.replaceAll("\n", "\r\n")).write("run", "x\n").write("gone", "g\n");

test("whatever a shell did is counted at the end of the turn, and undone to the byte, leaving the repository alone", async () => {
  const { box, thread, shell, list } = await reviewing();
  messy(box);
  git(box.ws, ["init", "-q"]);
  git(box.ws, ["add", "."]);
  const before = exactly(box.ws);
  await shell(MESS);
  expect((await thread.entries()).at(-1)).toMatchObject({
    kind: "changes",
    files: 6,
    added: 3,
    removed: 2,
    doubtful: 0,
  });
  expect((await list()).map(({ path, status }) => `${status} ${path}`)).toEqual([
    "changed a",
    "created bin",
    "created d/e/new",
    "deleted gone",
    "created link",
    "changed run",
  ]);
  expect(await box.tiller(["undo", thread.id])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Reverted run"),
  });
  expect(exactly(box.ws)).toBe(before);
  expect(await box.tiller(["diff", thread.id])).toMatchObject({ status: 0, stdout: "" });
});

test("tiller diff gives a patch that git applies", async () => {
  const { box, thread, shell } = await reviewing();
  messy(box);
  fs.cpSync(box.ws, box.out, { recursive: true });
  await shell(MESS);
  await shell("echo more >> d/e/new");
  git(box.out, ["apply", "--whitespace=nowarn"], (await box.tiller(["diff", thread.id])).stdout);
  fs.rmSync(box.path("../out/command"));
  expect(exactly(box.out)).toBe(exactly(box.ws));
});

test("what the user did between turns is not the agent's, and a rewind keeps it and can be undone", async () => {
  const { box, thread, shell, list, changedLines, revert } = await reviewing();
  box.write("a", LINES);
  await shell("sed -i s/one/ONE/ a");
  box.write("a", box.read("a").replace("five", "mine")).write("b", "mine\n");
  await shell("sed -i s/nine/NINE/ a");
  expect(await changedLines((await list())[0])).toEqual(["-one", "+ONE", "-nine", "+NINE"]);
  const both = box.read("a");

  const second = { type: "since", entryId: (await thread.entries("user"))[1].id };
  const files = await list(second);
  expect(await thread.call("changes_preview", { scope: second, files })).toMatchObject([{ status: "reverted" }]);
  expect(box.read("a")).toBe(both);
  await revert(await list());
  expect([box.read("a"), box.read("b")]).toEqual([LINES.replace("five", "mine"), "mine\n"]);

  const restore = { type: "entry", entryId: (await thread.entries("restore"))[0].id };
  await revert(await list(restore), restore);
  expect(box.read("a")).toBe(both);
});

test("one hunk is reverted and one kept; the agent is told once, along with comments", async () => {
  const { box, thread, shell, list, revert, changedLines } = await reviewing();
  box.write("a", LINES);
  await shell("sed -i 's/one/ONE/; s/nine/NINE/' a");
  const [file] = await list();
  expect(file.mark).toBe("unseen");
  await thread.call("changes_keep", { scope: { type: "since", entryId: 0 }, files: [{ ...file, hunks: [1] }] });
  await revert([{ ...file, hunks: [0] }]);
  expect(box.read("a")).toBe(LINES.replace("nine", "NINE"));
  await expect(revert([{ ...file, hunks: [0] }])).rejects.toThrow("not what it was");
  const [rest] = await list();
  expect(await changedLines(rest)).toEqual(["-nine", "+NINE"]);
  expect(await thread.call("changes_compare", { scope: { type: "since", entryId: 0 }, file: rest })).toMatchObject({
    keptHunks: [0],
  });

  await thread.call("comment_add", {
    comment: { path: "a", line: 9, removed: false, quote: "NINE", text: "Too loud" },
  });
  const again = await restart(thread);
  await again.turn("next");
  await again.turn("last");
  const [told, later] = box.prompts().slice(-2);
  expect(told).toEqual([
    expect.stringMatching(/^<tiller-context>.*reverted.*-ONE\n\+one.*a:9\n> NINE\nToo loud/s),
    "next",
  ]);
  expect(later).toEqual(["last"]);
});

test("a revert merges what the user typed since, or shows the conflict and leaves the file", async () => {
  const { box, thread, shell, list, revert } = await reviewing();
  box.write("a", LINES).write("b", LINES);
  await shell("sed -i s/one/ONE/ a b");
  box.write("a", `${box.read("a")}mine\n`).write("b", box.read("b").replace("ONE", "ONE mine"));
  const files = await list();
  expect(await revert(files)).toMatchObject([{ status: "merged" }, { status: "conflict", conflict: { removed: 1 } }]);
  expect([box.read("a"), box.read("b")]).toEqual([`${LINES}mine\n`, LINES.replace("one", "ONE mine")]);
  expect(await box.tiller(["undo", thread.id])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Left b."),
  });
  await revert([{ ...files[1], overwrite: true }]);
  expect(box.read("b")).toBe(LINES);
});

const asksThenWaits = async ({ write, ws, signal, say }) => {
  await write(`${ws}/a`, "agent\n");
  say("waiting");
  await signal("go");
};

test("a file that the user saves during the turn is marked, and left out of an undo", async () => {
  const { box, thread, list } = await reviewing({ go: asksThenWaits });
  await thread.send("go");
  await thread.decide("allow_once");
  await expect.poll(() => thread.texts("agent")).toEqual(["waiting"]);
  box.write("mine", "typed\n").signal("go");
  await thread.ended();
  expect(await list()).toMatchObject([
    { path: "a", doubt: null, mark: "approved" },
    { path: "mine", doubt: expect.stringContaining("during the turn"), mark: "unseen" },
  ]);
  expect(await box.tiller(["undo", thread.id])).toMatchObject({ stderr: expect.stringContaining("Left mine.") });
  expect([box.read("a"), box.read("mine")]).toEqual([null, "typed\n"]);
});

test("a file that both changed during the turn is marked", async () => {
  const { box, thread, list } = await reviewing({
    go: async ({ read, write, ws }) => write(`${ws}/a`, (await read(`${ws}/a`)).result.content.replace("one", "ONE")),
  });
  box.write("a", LINES);
  await thread.send("go");
  await thread.decision();
  box.write("a", `${LINES}mine\n`);
  await thread.decide("allow_once");
  await thread.decide("allow_once");
  await thread.ended();
  expect(await list()).toMatchObject([{ doubt: expect.stringContaining("Someone else") }]);
});

test("what a second thread changes meanwhile is marked in the first", async () => {
  const { box, core, thread, list } = await reviewing({
    wait: async ({ tool, signal }) => {
      tool({ kind: "execute", status: "in_progress" });
      await signal("go");
    },
  });
  await thread.send("wait");
  await expect.poll(() => thread.entries("tool")).toHaveLength(1);
  box.write("../out/command", "echo x > theirs");
  await (await core.newThread()).turn("shell");
  box.signal("go");
  await thread.ended();
  expect(await list()).toMatchObject([{ path: "theirs", doubt: expect.stringContaining("Another thread") }]);
});

test("a command that outlives its turn is pointed out", async () => {
  const { box, thread, list } = await reviewing({
    go: async ({ request, signal }) => {
      await request("terminal/create", { command: "echo x > log; touch ../out/started; sleep 600" });
      await signal("started");
    },
  });
  await thread.send("go");
  await thread.decide("allow_once");
  await thread.ended();
  expect(await list()).toMatchObject([{ path: "log", doubt: expect.stringContaining("outlived") }]);
  expect(await thread.texts("notice")).toEqual([expect.stringContaining("still running")]);
  expect(box.read("log")).toBe("x\n");
});

test("a turn cut off by a crash still lists its changes", async () => {
  const { box, thread } = await reviewing({ go: asksThenWaits });
  await thread.send("go");
  await thread.decide("allow_once");
  await expect.poll(() => box.read("a")).toBe("agent\n");
  const again = await restart(thread);
  expect((await again.open()).entries.at(-1)).toMatchObject({ kind: "changes", files: 1, doubtful: 1 });
});

test("an ignored file is covered only if a tool call names it, and a huge one is listed but left", async () => {
  const { box, thread, list } = await reviewing({
    go: async ({ ask, childProcess, ws }) => {
      await ask({ kind: "execute", rawInput: { command: "echo B=2 >.env" } });
      childProcess.execSync("echo B=2 > .env; echo x > other.log; truncate -s 18M huge", { cwd: ws });
    },
  });
  box
    .write(".gitignore", ".env\n*.log\n")
    .write(".env", "A=1\n")
    .write("huge", Buffer.alloc(17 << 20));
  await thread.send("go");
  await thread.decide("allow_once");
  await thread.ended();
  expect((await list()).map((file) => file.path)).toEqual([".env", "huge"]);
  expect((await box.tiller(["undo", thread.id])).stderr).toMatch(/Left huge.*16 MiB/);
  expect(box.read(".env")).toBe("A=1\n");
});

test("a slow checkpoint shows its progress, and can be skipped, visibly", async () => {
  const { box, thread, shell } = await reviewing();
  await shell("true");
  const storage = `${box.data}/checkpoints`;
  // Holding the checkpoints' lock makes a checkpoint as slow as a huge folder would.
  const holder = box.spawn("flock", [`${storage}/${fs.readdirSync(storage)[0]}/lock`, "-c", "echo held; cat"]);
  await new Promise((resolve) => holder.stdout.once("data", resolve));
  await thread.send("hello");
  await thread.until((state) => state.checkpointedFiles !== null);
  await thread.call("checkpoint_skip");
  holder.stdin.end();
  expect(await thread.reply()).toBe("You said: hello");
  expect((await thread.texts("notice")).at(-1)).toMatch(/skipped.*cannot be listed or undone/);
});

test("editing an earlier message starts a branch by handover, and leaves the original whole", async () => {
  const { box, core, thread } = await reviewing();
  for (const text of ["first", "second", "third"]) await thread.turn(text);
  const original = await thread.entries();
  const branch = core.thread((await thread.call("thread_branch", { entryId: 2 })).id);
  expect(await branch.open()).toMatchObject({ draft: "second", entries: original.slice(0, 2) });
  await branch.turn("other");
  const [digest, text] = box.prompts().at(-1);
  expect([digest.includes("first"), digest.includes("second"), text]).toEqual([true, false, "other"]);
  expect(await thread.entries()).toEqual(original);
});

test("an edit that the agent made itself, and reported as a fragment, is placed and can be undone", async () => {
  const before = Array.from({ length: 100 }, (_, n) => (n === 49 ? "x\n" : `line ${n}\n`)).join("");
  const go = ({ fs, ws, tool }) => {
    fs.writeFileSync(`${ws}/a`, fs.readFileSync(`${ws}/a`, "utf8").replace("x", "y"));
    tool({
      kind: "edit",
      status: "completed",
      content: [{ type: "diff", path: `${ws}/a`, oldText: "x", newText: "y" }],
    });
  };
  const { box, thread } = await start({ turns: { go } });
  box.write("a", before);
  await thread.turn("go");
  expect(await thread.changedLines((await thread.entries("tool"))[0].id)).toEqual(["-50 x", "+50 y"]);
  expect(await box.tiller(["undo", thread.id])).toMatchObject({ status: 0 });
  expect(box.read("a")).toBe(before);
});

test("a command's work is the agent's, however many calls follow it in the turn", async () => {
  const long = ({ tool, update, fs, ws }) => {
    tool({ kind: "execute", title: "sh", status: "in_progress" });
    fs.writeFileSync(`${ws}/early`, "x\n");
    update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
    for (let index = 0; index < 1100; index++) tool({ toolCallId: `read-${index}`, kind: "read", status: "completed" });
  };
  const { thread, list } = await reviewing({ long });
  await thread.turn("long");
  expect(await list()).toMatchObject([{ path: "early", doubt: null }]);
});
