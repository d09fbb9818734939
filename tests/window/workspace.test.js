import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitFiles } from "../support/git.js";
import { binary, Sandbox } from "../support/sandbox.js";
import { id, Key, openOnMock, Window } from "../support/window.js";

const TITLES = `${id("thread-item")} .clipped`;

async function open(script, prepare) {
  const box = new Sandbox().mock(script);
  await prepare?.(box);
  return { box, window: await Window.open(box) };
}

async function command(window, words) {
  await window.keys([Key.Ctrl, "k"]);
  await window.type("[role=combobox]", words);
  await window.keys(Key.Enter);
  await window.lacks("[role=combobox]");
}

const xdotool = (...args) => execFileSync("xdotool", args, { encoding: "utf8" }).trim();
const sql = (box, text) =>
  execFileSync("sqlite3", ["-cmd", ".timeout 30000", join(box.data, "tiller.db")], { input: text, encoding: "utf8" });
const isRunning = (box) =>
  box.processes().some(({ command }) => command.startsWith(binary("tiller")) || command.startsWith("tiller --"));
const marks = (window) =>
  window.run(() =>
    [...(CSS.highlights.get("found-current") ?? [])].map((range) => {
      const { top, bottom } = range.getBoundingClientRect();
      const entry = range.startContainer.parentElement.closest("[data-entry-id]")?.dataset.entryId;
      return { text: String(range), entry, inView: top > 40 && bottom < innerHeight - 100 };
    }),
  );

/** Types a path into one of GTK's file dialogs. With no window manager, the keyboard follows the pointer. */
async function answerDialog(title, path) {
  const find = () =>
    spawnSync("xdotool", ["search", "--onlyvisible", "--name", title], { encoding: "utf8" }).stdout.trim();
  await expect.poll(find).toBeTruthy();
  // The dialog drops keys while it is still reading a folder, and gives no sign of being ready.
  const answer = () => {
    const dialog = find();
    const focus = ["mousemove", "--window", dialog, "300", "200", "windowfocus", dialog];
    if (dialog)
      spawnSync("xdotool", [...focus, "key", "ctrl+a", "type", "--args", "1", path, "sleep", "0.3", "key", "Return"]);
    return dialog;
  };
  await expect.poll(answer, { interval: 1000 }).toBe("");
}

test("a thread that needs an answer out of sight notifies, one key goes there, and quitting asks first", async () => {
  const { box, window } = await open({
    turns: {
      later: async ({ signal, say }) => say(await signal("later").then(() => "Done")),
      "Tidy <the> tests": async ({ signal, ask }) => {
        await signal("ask");
        await ask({ toolCallId: "t", kind: "execute", title: "rm -r build", rawInput: { command: "rm -r build" } });
        await signal("never");
      },
    },
  });
  let bus = "";
  const monitor = box.spawn("dbus-monitor", ["--session", "interface=org.freedesktop.Notifications"], {
    env: { ...box.env, DBUS_SESSION_BUS_ADDRESS: process.env.DBUS_SESSION_BUS_ADDRESS },
  });
  monitor.stdout.on("data", (piece) => (bus += piece));
  await window.pick("acp:mock");
  await window.send("Tidy <the> tests");
  await window.keys([Key.Ctrl, "n"]);
  await window.shows("h1", "New thread");
  await window.screenshot("blank-thread");
  box.signal("ask");
  await window.appears(id("thread-item", "[data-activity=waiting]"));
  await window.shows(id("announcement"), "Tidy <the> tests");
  await expect.poll(() => bus).toMatch(/member=Notify.*Tidy <the> tests/s);

  await box.tiller(["run", "--model", "acp:mock", "From a terminal"]);
  await window.shows(TITLES, "From a terminal");
  await window.keys([Key.Ctrl, "j"]);
  await window.shows("h1", "Tidy <the> tests");
  await window.screenshot("waiting");
  await window.keys([Key.Ctrl, Key.PageUp]);
  await window.shows("h1", "From a terminal");
  await window.send("later");
  await window.keys([Key.Ctrl, "j"]);
  await window.shows("h1", "Tidy <the> tests");
  box.signal("later");
  await window.appears("nav [aria-label=Unread]");
  await expect.poll(() => bus).toMatch(/From a terminal"\s+string "The turn has ended/);
  await window.keys([Key.Ctrl, "j"]);
  await window.shows("h1", "From a terminal");
  await window.lacks("nav [aria-label=Unread]");

  await command(window, "pin this");
  await window.shows("nav", /Pinned\s+From a terminal/);
  await command(window, "archive this");
  await window.shows("nav", /Archived\s+From a terminal/);

  await window.keys([Key.Ctrl, "q"]);
  await window.shows("[role=dialog]", /Quit with 1 turn running.*Tidy <the> tests/s);
  await window.screenshot("quit");
  await window.run(
    () => void setTimeout(() => document.querySelector("[role=dialog] :has(+ [type=submit])").click(), 100),
  );
  await expect.poll(() => isRunning(box)).toBe(false);
  expect(await box.json(["threads"])).toMatchObject([{ activity: "idle" }, { activity: "idle" }]);
});

test("among 10,000 threads few are drawn, the palette finds one, and a second launch opens its folder here", async () => {
  const { box, window } = await open({}, async (box) => {
    await box.tiller(["run", "--model", "acp:mock", "hello"]);
    sql(
      box,
      `INSERT INTO threads (id, project, cwd, user_title, created_at, updated_at)
      SELECT 't' || value, path, path, 'Task number ' || value, 0, unixepoch() * 1000 - value * 3600000
      FROM projects, generate_series(1, 10000)`,
    );
  });
  await window.click("button=Show 9,991 more");
  await window.shows(TITLES, "Task number 15");
  expect((await window.texts(TITLES)).length).toBeLessThan(60);
  await window.keys([Key.Ctrl, "k"]);
  await window.appears("[role=option]");
  await window.screenshot("palette");
  await window.keys(Key.Escape);
  await command(window, "number 9876");
  await window.shows("h1", "Task number 9876");
  await window.shows("[aria-current=true]", "Task number 9876");
  expect(await window.run(() => document.activeElement.id)).toBe("composer");
  await window.keys([Key.Ctrl, Key.PageDown]);
  await window.shows("h1", "Task number 9877");

  const again = box.spawn(binary("tiller"), [box.out], { env: { ...box.env, DISPLAY: process.env.DISPLAY } });
  expect((await again.ended)[0]).toBe(0);
  await window.shows("main", "What shall we do in out?");
  await window.shows(".project-name", "out");
});

test("search and find reach entries that were never on screen, and the window comes back as it was left", async () => {
  const script = {
    turns: {
      "A long job": ({ say, update }) => {
        for (let step = 0; step < 150; step++) {
          const thought = step === 40 ? "First this.\n\nA hidden needle" : `Thought ${step}`;
          update({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text: thought } });
          say(step === 10 ? `${"Some hay.\n\n".repeat(60)}Here is the **Née**dle, at last.` : `Reply ${step}`);
        }
      },
    },
  };
  let { box, window } = await open(script, async (box) => {
    await box.tiller(["run", "--model", "acp:mock", "A long job"]);
    await box.tiller(["run", "--model", "acp:mock", "A short one, with no needle"]);
  });
  await window.keys([Key.Ctrl, Key.Shift, "f"]);
  await window.type("[role=combobox]", "NEEDLE");
  await window.shows("[role=listbox]", "A hidden needle");
  await window.screenshot("search");
  await window.click("//*[@role='option'][contains(., 'hidden')]");
  await expect.poll(() => marks(window)).toEqual([{ text: "needle", entry: "81", inView: true }]);

  await window.keys([Key.Ctrl, "f"]);
  await window.type(`${id("find")} input`, "nee");
  await window.shows(id("find"), "2 of 2");
  await window.keys(Key.Enter);
  await expect.poll(() => marks(window)).toEqual([{ text: "Née", entry: "22", inView: true }]);
  await window.screenshot("find");
  await window.keys(Key.Escape);

  await command(window, "theme dark");
  await window.keys([Key.Ctrl, "/"]);
  await window.shows("[role=dialog]", /Next thread that needs you\s+Ctrl\+J/);
  await window.screenshot("shortcuts");
  await window.keys(Key.Escape);
  xdotool("search", "--onlyvisible", "--name", "^Tiller$", "windowsize", "700", "640");
  await expect.poll(() => window.run(() => innerWidth)).toBe(700);
  await window.screenshot("narrow");
  await window.keys([Key.Ctrl, "="]);
  await window.appears("nav.rail");
  await window.screenshot("zoomed");

  const view = () =>
    window.run(() => ({
      size: [innerWidth, innerHeight],
      background: getComputedStyle(document.body).backgroundColor,
      top: Math.round((document.querySelector('[data-entry-id="22"]')?.getBoundingClientRect().top ?? 0) / 20),
    }));
  const left = await view();
  expect(left.top).toBeLessThan(-10);
  expect(left.background).toBe("rgb(23, 25, 28)");
  await window.run(
    () => void setTimeout(() => dispatchEvent(new KeyboardEvent("keydown", { key: "q", ctrlKey: true })), 100),
  );
  await expect.poll(() => isRunning(box)).toBe(false);
  await window.crash();
  window = await Window.open(box, []);
  await expect.poll(view).toEqual(left);
});

test("a worktree's changes come back after a preview, a path opens in the editor, and the thread is exported", async () => {
  const script = { turns: { "Greet better": ({ say }) => void say("I changed `src/greet.js:2`.") } };
  const source = (greeting) => `export function greet(name) {\n  return \`${greeting}, \${name}!\`;\n}\n`;
  const { box, window } = await open(script, (box) => {
    commitFiles(box, { "src/greet.js": source("Hello") });
    box.write("../out/editor", `#!/bin/sh\necho "$@" > "${box.out}/opened"\n`, { mode: 0o755 });
  });
  await window.pick("acp:mock");
  await window.click("button*=Work in a worktree");
  await window.shows("main", "in a worktree made from");
  await window.turn("Greet better");
  const [{ cwd }] = await box.json(["threads"]);

  await window.keys([Key.Ctrl, ","]);
  await window.click("button=General");
  await window.type("[name=editor]", `${box.out}/editor +{line}`);
  await window.screenshot("general");
  await window.keys(Key.Escape);
  await window.click("a.file-link");
  await window.appears(".diff-line[data-selected=true]");
  await window.click("aria/Open in the editor");
  await window.click("aria/Close the panel");
  await expect.poll(() => box.read("../out/opened")).toBe(`+2 ${cwd}/src/greet.js\n`);

  box.write(join(cwd, "src/greet.js"), source("Welcome")).write(join(cwd, "NOTES.md"), "# Notes\n");
  box.write("src/greet.js", source("Hi"));
  await command(window, "remove the worktree");
  await window.shows("[role=dialog]", /Discard the worktree's changes\?.*src\/greet.js, NOTES.md/s);
  await window.keys(Key.Escape);
  await window.click(id("worktree"));
  await window.click("div*=Bring changes back");
  await window.shows(id("incoming-file"), /Conflict.*Welcome.*# Notes/s);
  await window.screenshot("bring-back");
  await window.click("button=Bring back with conflicts");
  await window.shows(id("toast"), "Changed 2 files");
  expect(box.read("src/greet.js")).toMatch(/<<<<<<<.*Hi.*=======.*Welcome/s);
  await command(window, "remove the worktree");
  await window.click("button=Remove");
  await window.lacks(id("worktree"));

  await window.click(id("thread-menu"));
  await window.screenshot("thread-menu");
  await window.click("div*=Export as Markdown");
  await answerDialog("Export the thread", join(box.out, "thread.md"));
  await expect.poll(() => box.read("../out/thread.md")).toMatch(/^# Greet better\n.*I changed/s);
});

test("the page gets none of Tauri's own powers, and a moved project and an unusable database each say what to do", async () => {
  const box = new Sandbox().mock();
  let window = await Window.open(box, []);
  await window.screenshot("welcome");
  const refusals = await window.browser.executeAsync((done) => {
    const calls = ["plugin:dialog|open", "plugin:window|title", "plugin:event|emit", "plugin:path|resolve_directory"];
    Promise.all(calls.map((name) => globalThis.__TAURI_INTERNALS__.invoke(name, {}).catch(String))).then(done);
  });
  for (const refusal of refusals) expect(refusal).toContain("not allowed");
  await window.crash();
  const before = join(box.out, "before");
  const after = join(box.out, "after");
  fs.mkdirSync(before);
  await box.tiller(["run", "--cwd", before, "--model", "acp:mock", "hello"]);
  fs.renameSync(before, after);
  window = await Window.open(box, []);
  await window.shows(id("banner"), "is gone");
  await window.screenshot("missing-folder");
  await window.click("button*=Locate the folder");
  await answerDialog("Where is before", after);
  await window.shows(".project-name", "after");
  await window.lacks(id("banner"));
  await window.crash();

  sql(box, "PRAGMA user_version = 999");
  window = await Window.open(box, []);
  await window.shows("main", /Tiller cannot start.*Upgrade Tiller/s);
  await window.screenshot("cannot-start");
});

test("a jump to a search hit holds though a row above changes its height in the same frame", async () => {
  const many = ({ say, tool }) => {
    for (let n = 0; n < 40; n++) {
      say(n === 5 ? "A plum." : `Reply ${n}.`);
      tool({ toolCallId: `t${n}`, status: "completed" });
    }
  };
  const { window } = await openOnMock({ turns: { many } });
  await window.turn("many");
  await window.keys([Key.Ctrl, Key.Shift, "f"]);
  await window.type("[role=combobox]", "plum");
  await window.shows("[role=option]", "plum");
  // The list corrects for a changed height only at rest, so wait until it has stopped scrolling.
  await window.browser.pause(500);
  // The Latest button is added in the same task as the jump, so observing it changes the height in that frame.
  await window.run(() => {
    const list = document.querySelector("[data-testid=transcript]");
    const isAbove = (row) => row.getBoundingClientRect().bottom < list.getBoundingClientRect().top;
    const above = [...list.querySelectorAll(".entry")].find(isAbove);
    const grow = () => {
      above.style.height = `${above.offsetHeight + 60}px`;
      // On a busy machine, the scroll event comes after the row has been measured.
      const late = { capture: true, signal: AbortSignal.timeout(300) };
      addEventListener("scroll", (event) => event.isTrusted && event.stopPropagation(), late);
    };
    new MutationObserver(grow).observe(list.parentElement, { childList: true });
  });
  await window.keys(Key.Enter);
  await window.browser.pause(1000);
  await window.shows("[data-kind=agent]", "A plum.");
  await window.appears(id("jump-to-latest"));
});
