// Cursor's Cloud Agents, against the stand-in.

import { EventEmitter, once } from "node:events";
import { describe, expect, test } from "vitest";
import { KEY } from "../remote/cursor.js";
import { cloudProject, cloudThread, MODEL, SITE } from "../support/cloud.js";
import { Core, restart } from "../support/core.js";
import { sh } from "../support/git.js";
import { PNG } from "../support/png.js";

const ENDED = { type: "ended", stopReason: "end_turn" };
const REMOTE = { type: "remote" };
const said = async (thread) => (await thread.texts("agent")).map((text) => text.trim());
const hears = (thread, ...texts) => expect.poll(() => said(thread)).toEqual(texts);
const notices = async (thread) => (await thread.texts("notice")).join("\n");
const isStart = ({ method, path }) => method === "POST" && /\/(agents|runs)$/.test(path);
const steer = (thread, text) => thread.call("agent_steer", { text });

/** The outcome, in a core that may not have shown the thread yet. */
async function endOf(thread) {
  await thread.open();
  return thread.ended();
}

describe("setting it up", () => {
  test("its models are listed once there is a key, and nothing is sent before", async () => {
    const { box, cursor } = await cloudProject();
    delete box.env.CURSOR_API_KEY;
    delete box.env.CURSOR_BACKEND_URL;
    box.env.MY_KEY = KEY;
    const core = new Core(box);
    const provider = "remote-agent:cursor";
    expect((await core.call("models_list")).at(-1)).toMatchObject({ provider, ready: false, models: [] });
    const thread = await core.newThread(MODEL);
    expect((await thread.turn("say Hi")).message).toContain("There is no API key for Cursor. Add one in Settings");

    const apiKey = { type: "variable", text: "MY_KEY" };
    await core.call("settings_save_provider", { provider, baseUrl: cursor.url, apiKey });
    expect(JSON.parse(box.read(`${box.data}/settings.json`)).providers.cursor.baseUrl).toBe(cursor.url);
    expect(cursor.requests).toEqual([]);
    expect((await core.call("models_refresh", { provider })).models[0]).toEqual({ model: MODEL, title: "Composer 2" });
    await thread.call("agent_retry");
    expect(await thread.reply()).toBe("Hi ");
  });

  test("a refused key, an unknown model and a mistyped name say what to do, and show no key", async () => {
    const { cursor, core, thread } = await cloudThread("remote-agent:cursor:nope");
    expect((await thread.turn("say Hi")).message).toContain("Model 'nope' is not available");
    cursor.before = () => cursor.refuse(403, "forbidden", `${KEY} may not`);
    await expect(core.call("models_refresh", { provider: "remote-agent:cursor" })).rejects.toThrow("[the key] may not");
    Object.assign(cursor, { before() {}, key: "another" });
    expect((await thread.turn("say Hi")).message).toContain("The API key was refused. Enter a valid one");
    await expect(core.newThread("remote-agent:curser")).rejects.toThrow("Write remote-agent:cursor,");
    expect(cursor.runs).toEqual([]);
  });
});

describe("where it starts", () => {
  test.each([
    ["rm -rf .git", "is not in a git repository"],
    ["git remote remove origin", "There is none: add one with `git remote add`"],
    ["git remote set-url origin ../shop.git", "“origin” is not on a host that it can reach"],
    ["git update-ref -d refs/remotes/origin/main", "Nothing here has been pushed"],
  ])("after `%s` nothing is sent", async (line, advice) => {
    const { box, cursor, thread } = await cloudThread();
    sh(box, line);
    expect((await thread.turn("say Hi")).message).toContain(advice);
    expect(cursor.requests).toEqual([]);
  });

  test("a pushed branch is the start, and a login in the remote's address stays here", async () => {
    const { box, cursor, thread } = await cloudThread("remote-agent:cursor");
    sh(box, "git switch -qc topic; git push -q origin topic");
    sh(box, "git remote set-url origin https://me:token@forge.invalid/acme/shop.git");
    await thread.turn("say Hi");
    const { body } = cursor.posts("/agents")[0];
    expect([body.repos, body.model]).toEqual([[{ url: SITE, startingRef: "topic" }], undefined]);
    expect(await thread.entries("notice")).toMatchObject([
      { level: "info", text: `The agent starts from topic at ${SITE}.` },
    ]);
  });

  test("what the cloud does not see is said, and again only when it changes", async () => {
    const { box, cursor, thread } = await cloudThread();
    sh(box, "git switch -qc topic; git commit -qm More --allow-empty; echo two > a.txt");
    await thread.turn("say Hi");
    await thread.turn("say Again");
    box.write("b.txt", "new");
    await thread.turn("say More");
    expect(cursor.posts("/agents")[0].body.repos[0].startingRef).toBe("main");
    expect(await thread.texts("notice")).toEqual([
      `The agent starts from main at ${SITE}, since topic is not pushed. It does not see 1 unpushed commit or your uncommitted changes to 1 file.`,
      "The agent works on its own clone, and does not see 1 unpushed commit or your uncommitted changes to 2 files.",
    ]);
  });
});

describe("a turn", () => {
  test("text, thoughts, the plan and calls come once, and a follow-up goes to the same agent", async () => {
    const { cursor, thread } = await cloudThread();
    expect(
      await thread.turn("think Let me see.; plan Look, Fix; say One two.; run ls; write b.txt new; say Done."),
    ).toEqual(ENDED);
    expect((await thread.entries()).slice(2, -1)).toMatchObject([
      { kind: "thought", text: "Let me see. " },
      { kind: "plan", items: [{ text: "Look" }, { text: "Fix" }] },
      { kind: "agent", text: "One two. " },
      { label: "Run ls", status: "completed" },
      { label: "Edit b.txt", status: "completed" },
      { kind: "agent", text: "Done. " },
    ]);
    const [{ id: entryId }] = await thread.entries("tool");
    expect((await thread.call("entry_detail", { entryId })).output).toEqual([{ type: "text", text: "Output of ls\n" }]);
    expect(await thread.open()).toMatchObject({
      state: { edits: "direct" },
      session: { agent: { worksRemotely: true } },
    });

    await thread.call("image_attach", { name: "a.png", data: PNG });
    await thread.turn("think About @a.txt");
    expect([cursor.agents.size, cursor.runs.length]).toEqual([1, 2]);
    expect(cursor.runs[1].prompt).toEqual({
      text: expect.stringContaining("The user mentioned a.txt. Their own copy holds:\n\none\n"),
      images: [{ data: PNG, mimeType: "image/png" }],
    });
  });

  test("a run that fails says why, and a retry is a new run", async () => {
    const { cursor, thread } = await cloudThread();
    expect((await thread.turn("fail Out of luck")).message).toContain("The run failed: Out of luck");
    await thread.call("agent_retry");
    await thread.ended();
    expect(cursor.runs.map(({ status }) => status)).toEqual(["ERROR", "ERROR"]);
  });

  test("Stop cancels the run and keeps its branch, and says so when Cursor cannot be told", async () => {
    const { cursor, thread } = await cloudThread();
    await thread.send("write b.txt new; say Begun.; wait never");
    await hears(thread, "Begun.");
    await thread.call("agent_cancel");
    expect((await thread.ended()).stopReason).toBe("cancelled");
    expect(cursor.runs[0].status).toBe("CANCELLED");
    expect((await thread.state()).remoteBranch.name).toMatch(/^cursor\//);

    await thread.send("say Second.; wait go; say Rest.");
    await hears(thread, "Begun.", "Second.");
    cursor.before = ({ path }) => path.endsWith("/cancel") && cursor.refuse(503, "unavailable");
    await thread.call("agent_cancel");
    await thread.ended();
    expect(await notices(thread)).toContain("The run may go on. Stop it on Cursor's site.");
    await thread.send("say Third.");
    cursor.release("go");
    await thread.ended();
    expect(await said(thread)).toEqual(["Begun.", "Second.", "Rest.", "Third."]);
  });

  test("Ctrl-C in `tiller run`, and deleting the thread, cancel the run", async () => {
    const { box, cursor, thread } = await cloudThread();
    const { status } = await box.tiller(["run", "--model", MODEL, "say One.; wait never"], {
      async whileRunning(child, seen) {
        await expect.poll(() => seen.stdout).toContain("One.");
        child.kill("SIGINT");
      },
    });
    await thread.send("say Two.; wait never");
    await hears(thread, "Two.");
    await thread.call("thread_delete");
    await expect.poll(() => [status, ...cursor.runs.map((run) => run.status)]).toEqual([130, "CANCELLED", "CANCELLED"]);
  });

  test("a run begun elsewhere keeps a message back, which a retry then sends", async () => {
    const { cursor, thread } = await cloudThread();
    await thread.turn("say One.");
    const other = cursor.addRun(cursor.runs[0].agent, { text: "wait go; say Elsewhere." });
    expect((await thread.turn("say Two.")).message).toContain("Another run is at work in this conversation");
    cursor.release("go");
    await other.ended;
    await thread.call("agent_retry");
    expect(await thread.ended()).toEqual(ENDED);
    expect(await said(thread)).toEqual(["One.", "Two."]);
    cursor.agents.clear();
    expect((await thread.turn("say Three.")).message).toContain("This conversation is no longer at Cursor");
  });

  test.each([
    ["steered", 1],
    ["queued", 2],
    ["unnamed", 2],
  ])("a message that Cursor has %s is answered within the turn, once", async (delivery, runs) => {
    const { cursor, thread } = await cloudThread();
    cursor.delivery = delivery;
    await thread.send("say Begun.; wait go");
    await hears(thread, "Begun.");
    await steer(thread, "say Left.");
    await expect.poll(() => thread.entries("user")).toMatchObject([{}, { text: "say Left.", steers: true }]);
    cursor.release("go");
    expect(await thread.ended()).toEqual(ENDED);
    expect([await said(thread), cursor.runs.length]).toEqual([["Begun.", "Left."], runs]);
  });

  test("steering that is refused follows as a prompt, and steering whose answer is lost is held", async () => {
    const { cursor, thread } = await cloudThread();
    cursor.before = ({ body }) => body?.delivery && cursor.refuse(409, "run_not_steerable");
    await thread.send("say Begun.; wait go");
    await steer(thread, "say Next.; wait end");
    await expect.poll(() => cursor.posts("/runs")).toHaveLength(1);
    cursor.release("go");
    await hears(thread, "Begun.", "Next.");
    cursor.before = ({ body }) => body?.delivery && "cut";
    await steer(thread, "say Once.");
    await thread.until(({ held }) => held.length === 1);
    cursor.release("end");
    await thread.ended();
    expect([await said(thread), cursor.runs.length]).toEqual([["Begun.", "Next.", "Once."], 2]);
  });
});

describe("a link that fails", () => {
  test.each([
    ["goes on from the last event", () => {}],
    ["gives it all again", ({ headers }) => void delete headers["last-event-id"]],
    ["no longer knows the event", ({ headers }) => void (headers["last-event-id"] &&= "gone")],
  ])("no text is doubled or lost when a dropped stream %s", async (_, before) => {
    const { cursor, thread } = await cloudThread();
    cursor.before = before;
    expect(await thread.turn("say One one; drop; say two; drop; say three.")).toEqual(ENDED);
    expect(await said(thread)).toEqual(["One one two three."]);
  });

  test("an outage is told of, and waited out", async () => {
    const { cursor, thread } = await cloudThread();
    await thread.send("say One.; wait go; say Two.");
    await hears(thread, "One.");
    cursor.before = () => cursor.refuse(502, "bad_gateway");
    cursor.dropStreams();
    await expect.poll(() => notices(thread)).toContain("Cursor cannot be reached. The run goes on there");
    cursor.release("go");
    cursor.before = () => {};
    expect(await thread.ended()).toEqual(ENDED);
    expect(await said(thread)).toEqual(["One.", "Two."]);
  });

  test.each([
    ["by its key", false],
    ["by the refusal, where the key is forgotten", true],
  ])("a start whose answer is lost is known %s", async (_, forgets) => {
    const { cursor, thread } = await cloudThread();
    let starts = 0;
    cursor.before = (request) => {
      if (forgets) cursor.answered.clear();
      if (isStart(request) && starts++ % 2 === 0) return "cut";
    };
    await thread.turn("say One.");
    await thread.send("say Two.; wait go");
    await hears(thread, "One.", "Two.");
    const keys = cursor.requests.filter(isStart).map(({ headers }) => headers["idempotency-key"]);
    expect([keys.length, new Set(keys).size, cursor.runs.length]).toEqual([4, 2, 2]);
  });

  test("after a key that lapses in a run, a retry follows that run", async () => {
    const { cursor, thread } = await cloudThread();
    await thread.send("say One.; wait go; say Two.");
    await hears(thread, "One.");
    cursor.key = "another";
    cursor.dropStreams();
    expect((await thread.ended()).message).toContain("The API key was refused");
    cursor.key = KEY;
    cursor.release("go");
    await thread.call("agent_retry");
    expect(await thread.ended()).toEqual(ENDED);
    expect([await said(thread), cursor.runs.length]).toEqual([["One.", "Two."], 1]);
  });
});

describe("without Tiller", () => {
  const quit = async (thread) => {
    await thread.core.quit();
    return new Core(thread.core.box).thread(thread.id);
  };

  test.each([
    ["a quit", quit],
    ["a kill", restart],
  ])("after %s the turn is picked up unasked, within a message and within a call", async (_, again) => {
    let { cursor, thread } = await cloudThread();
    await thread.send("say One two; wait first; say three.; run make until second; say Done.");
    await hears(thread, "One two");
    expect(await thread.core.call("threads_at_work")).toMatchObject([{ goesOn: true }]);
    thread = await again(thread);
    await expect.poll(() => thread.core.call("threads_list")).toMatchObject([{ activity: "working" }]);
    cursor.release("first");
    await expect.poll(() => thread.entries("tool")).toMatchObject([{ status: "in_progress" }]);
    thread = await again(thread);
    cursor.release("second");
    expect(await endOf(thread)).toEqual(ENDED);
    expect((await thread.entries()).slice(2)).toMatchObject([
      { text: "One two three. " },
      { label: "Run make", status: "completed" },
      { text: "Done. " },
    ]);
    expect([cursor.requests.filter(isStart).length, cursor.posts("/cancel")]).toEqual([1, []]);
  });

  test("kills in the middle of a stream double and lose nothing", async () => {
    let { cursor, thread } = await cloudThread();
    await thread.send("count 30");
    for (const heard of ["2 ", "8 ", "14 "]) {
      await expect.poll(async () => (await thread.texts("agent")).join()).toContain(heard);
      thread = await restart(thread);
    }
    await endOf(thread);
    expect(await said(thread)).toEqual([Array.from({ length: 30 }, (_, index) => index + 1).join(" ")]);
    expect(cursor.runs).toHaveLength(1);
  });

  test.each(["first", "later"])("a kill between the %s start and its answer starts no second run", async (which) => {
    let { cursor, thread } = await cloudThread();
    const earlier = which === "first" ? [] : [(await thread.say("say Earlier.")).trim()];
    cursor.before = (request) => isStart(request) && "mute";
    await thread.send("say Once.");
    await expect.poll(() => cursor.runs[earlier.length]?.status).toBe("FINISHED");
    cursor.before = () => {};
    cursor.answered.clear();
    thread = await restart(thread);
    expect(await endOf(thread)).toEqual(ENDED);
    expect([await said(thread), cursor.runs.length]).toEqual([[...earlier, "Once."], earlier.length + 1]);
  });

  test("a start that is still on its way at a kill is sent again under the same key", async () => {
    let { cursor, thread } = await cloudThread();
    const second = new EventEmitter();
    cursor.before = (request) =>
      isStart(request) && (cursor.posts("/agents").length > 1 ? second.emit("came") : once(second, "came"));
    await thread.send("say Once.");
    await expect.poll(() => cursor.posts("/agents")).toHaveLength(1);
    thread = await restart(thread);
    expect(await endOf(thread)).toEqual(ENDED);
    const [first, again] = cursor.posts("/agents").map(({ headers, body }) => [headers["idempotency-key"], body]);
    expect(again).toEqual(first);
    expect([await said(thread), cursor.runs.length]).toEqual([["Once."], 1]);
  });

  test.each([
    ["say One two; wait go; say three.", ["One two three."]],
    ["say One two; wait go; write b.txt new; say Done.", ["One two", "Done."]],
  ])("when the stream has expired, only the rest of the result is added: %s", async (script, texts) => {
    let { cursor, thread } = await cloudThread();
    await thread.send(script);
    await hears(thread, "One two");
    await thread.core.kill();
    cursor.hasExpired = true;
    cursor.release("go");
    thread = new Core(thread.core.box).thread(thread.id);
    expect(await endOf(thread)).toEqual(ENDED);
    expect(await said(thread)).toEqual(texts);
    expect((await notices(thread)).includes("Cursor no longer has the steps")).toBe(texts.length > 1);
  });

  test("a turn that a caller without the key has met is picked up by the next one with it", async () => {
    const { box, cursor, thread } = await cloudThread();
    await thread.send("say One two; wait go; say three.");
    await hears(thread, "One two");
    await thread.core.kill();
    const { CURSOR_API_KEY, ...keyless } = box.env;
    box.env = keyless;
    const met = new Core(box).thread(thread.id);
    await met.open();
    await expect.poll(() => notices(met)).toMatch(/no API key.*goes on remotely/s);
    cursor.release("go");
    await box.tiller(["threads"], { env: { CURSOR_API_KEY } });
    await hears(met, "One two", "three.");
    expect([await met.ended(), cursor.requests.filter(isStart).length]).toEqual([ENDED, 1]);
  });

  test("a killed `tiller run` leaves the run alone, and `tiller stop` cancels it after a restart", async () => {
    const { box, cursor } = await cloudProject();
    await box.tiller(["run", "--model", MODEL, "say One.; wait go; run two; wait never"], {
      async whileRunning(child, seen) {
        await expect.poll(() => seen.stdout).toContain("One.");
        child.kill("SIGKILL");
      },
    });
    const core = new Core(box);
    const thread = core.thread((await core.call("threads_list"))[0].id);
    cursor.release("go");
    await expect.poll(() => thread.entries("tool")).toHaveLength(1);
    await core.quit();
    expect(cursor.runs[0].status).toBe("RUNNING");
    expect((await box.tiller(["stop", thread.id])).status).toBe(0);
    expect(cursor.runs.map(({ status }) => status)).toEqual(["CANCELLED"]);
  });
});

describe("its branch", () => {
  test("is fetched and listed without the folder's own changes or what others pushed, also once merged", async () => {
    const { box, thread } = await cloudThread();
    sh(
      box,
      "git clone -q ../shop.git ../other; cd ../other; echo x > theirs.txt; git add .; git commit -qm X; git push -q",
    );
    box.write("mine.txt", "mine");
    await thread.turn("write a.txt two; write src/b.txt new");
    const { name } = (await thread.state()).remoteBranch;
    expect(await notices(thread)).toContain(`Its work is on the branch origin/${name}`);
    await expect.poll(() => sh(box, "git branch -r")).toContain(name);
    await thread.call("changes_fetch");
    const files = await thread.call("changes_list", { scope: REMOTE });
    expect(files).toMatchObject([
      { path: "a.txt", status: "changed", added: 1, removed: 1, mark: "unseen" },
      { path: "src/b.txt", status: "created" },
    ]);
    expect(await thread.call("changes_compare", { scope: REMOTE, file: files[0] })).toMatchObject({
      diff: {},
      notes: [],
    });
    await expect(thread.call("changes_revert", { scope: REMOTE, files })).rejects.toThrow("Only a thread's own");
    expect(sh(box, "git status --short")).toBe("?? mine.txt");

    sh(box, `git merge -q origin/${name}; git push -q`);
    await thread.call("changes_fetch");
    const merged = await thread.call("changes_list", { scope: REMOTE });
    expect(merged.map(({ path }) => path)).toEqual(expect.arrayContaining(["a.txt", "src/b.txt"]));
  });

  test.each([
    ["x:refs/heads/main", "which is no name for one"],
    ["*", "which is no name for one"],
    ["--upload-pack=nothing", "could not be fetched from origin"],
  ])("named %s moves no reference, and the failure is told", async (name, words) => {
    const { box, cursor, thread } = await cloudThread();
    const before = sh(box, "git for-each-ref");
    cursor.branchOf = () => name;
    await thread.turn("write b.txt new");
    await expect.poll(() => notices(thread)).toContain(words);
    expect(sh(box, "git for-each-ref")).toBe(before);
  });

  test("`tiller run` prints the reply, and `tiller diff` the branch", async () => {
    const { box } = await cloudProject();
    const run = await box.tiller(["run", "--model", "remote-agent:cursor", "write b.txt new; say Done."]);
    expect(run).toMatchObject({ status: 0, stdout: expect.stringContaining("Done.") });
    expect(run.stderr).toContain("Its work is on the branch origin/cursor/");
    const [{ id }] = await box.json(["threads"]);
    expect(await box.tiller(["diff", id])).toMatchObject({ status: 0, stdout: expect.stringContaining("+new\n") });
  });
});
