// The early paint: it is true, it does not jump, and it loses no key.

import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reachOverSsh } from "../remote/sshd.js";
import { Core } from "../support/core.js";
import { ROOT, Sandbox } from "../support/sandbox.js";
import { id, Key, Window } from "../support/window.js";

const SECRET = "aubergine";
const COVER = ".cover";

function story({ say, tool }) {
  for (let step = 0; step < 30; step++) {
    tool({ toolCallId: `t${step}`, kind: "read", status: "completed", locations: [{ path: `src/file${step}.rs` }] });
    say(`Step ${step} reads **a module** and \`main.rs\`, as [the guide](https://example.com) says.`);
  }
  say('\n\n```js\nconst total = add(1, 2);\n```\n\n<img src=x onerror="document.title = 1"> aubergine');
}

const invoke = (window, name, args = {}) =>
  window.browser.executeAsync(
    (name, args, done) => globalThis.__TAURI_INTERNALS__.invoke(name, args).then(done),
    name,
    args,
  );
const pictureFile = (box) => join(box.data, "cache", "picture.json");

/** Waits until the window has stored a true picture, and then ends it and the service. */
async function rest(window, holds = SECRET) {
  await expect.poll(() => invoke(window, "picture_read")).toContain(holds);
  window.kill();
  await window.box.stopService();
}

/** A home whose window was last closed on a long thread, with another in the list. `prepare` has the open window. */
async function pictured(prepare) {
  const box = new Sandbox().mock({ turns: { story }, settings: { title: "Storyteller" } });
  await box.tiller(["run", "--model", "acp:mock", "an earlier thread"]);
  const [other] = await box.json(["threads"]);
  const window = await Window.open(box);
  await window.keys([Key.Ctrl, "n"]);
  await window.lacks("[data-kind=user]");
  await window.type(id("composer"), `story${Key.Enter}`);
  await window.shows("[data-kind=agent]", SECRET);
  await window.idle();
  const threadId = await window.run(() => document.querySelector("main").dataset.threadId);
  await rest(window, await prepare?.(window));
  return { box, threadId, other };
}

/** A launch that stops before the framework's script, until `goOn`. */
async function heldLaunch(box, args = []) {
  const ui = join(box.root, "ui");
  cpSync(join(ROOT, "ui", "dist"), ui, { recursive: true });
  const live = readdirSync(join(ui, "assets")).find((name) => /^live-.*\.js$/.test(name));
  const script = join(ui, "assets", live);
  writeFileSync(script, `await new Promise((resolve) => (globalThis.goOn = resolve));${readFileSync(script)}`);
  const window = await Window.launch(box, args, ui);
  await expect.poll(() => window.run(() => "goOn" in globalThis)).toBe(true);
  return window;
}

/** One after another, where `keys` would hold them down together. */
async function type(window, keys) {
  for (const key of keys) await window.keys(key);
}

async function goOn(window) {
  await window.run(() => globalThis.goOn());
  await window.alive();
}

/** Each text and icon in sight, with its place and colour. */
function sight(window, selector) {
  return window.run((selector) => {
    const seen = [];
    const nodes = document.createTreeWalker(document.querySelector(selector));
    for (let node = nodes.nextNode(); node; node = nodes.nextNode()) {
      const words = node instanceof Text ? node.data.trim() : node.matches("svg, img, textarea") && node.localName;
      if (!words || node.parentElement.closest(".unseen")) continue;
      const range = new Range();
      range.selectNode(node);
      const { left, top, bottom } = range.getBoundingClientRect();
      const { color } = getComputedStyle(node.parentElement);
      const frame = (node.parentElement.closest(".transcript-scroller") ?? document.body).getBoundingClientRect();
      const inSight = Math.min(bottom - frame.top, frame.bottom - top);
      if (inSight > 2) seen.push({ words, color, left, top, inSight });
    }
    return seen;
  }, selector);
}

async function expectNoJump(box) {
  const window = await heldLaunch(box);
  await window.lacks("main");
  await window.appears(`${COVER}:not([hidden])`);
  const early = await sight(window, COVER);
  await window.screenshot("picture", { checksAccess: false });
  await goOn(window);
  // At some zooms rows have fractions, and scrolling rounds twice: to the page's pixels, and then to the screen's.
  const near = (place) => expect.toSatisfy((other) => Math.abs(other - place) <= 1.5);
  const same = ({ words, color, left, top }) => expect.objectContaining({ words, color, left, top: near(top) });
  const expectAmong = (all, some) =>
    expect(all).toEqual(expect.arrayContaining(some.filter(({ inSight }) => inSight > 4).map(same)));
  const alive = await sight(window, "#root > .panes");
  expectAmong(alive, early);
  expectAmong(early, alive);
  await window.screenshot("picture-alive");
  return early.map(({ words, color }) => `${words} ${color}`).join("\n");
}

async function expectNoPicture(box, args) {
  const window = await heldLaunch(box, args);
  expect(await window.texts(COVER)).toEqual([]);
  await goOn(window);
  return window;
}

test("the last thread and the sidebar are there before the framework, and nothing moves when it comes", async () => {
  const { box } = await pictured();
  const early = await expectNoJump(box);
  for (const words of ["an earlier thread", "Storyteller", "Step 29", '<img src=x onerror="document.title = 1">']) {
    expect(early).toContain(words);
  }
});

test("it has the theme, the zoom, the size, the draft and the reader's place", async () => {
  const { box } = await pictured(async (window) => {
    await window.resize(1000, 700);
    await window.keys([Key.Ctrl, "="]);
    await window.keys([Key.Ctrl, "k"]);
    await window.type("[role=combobox]", "Theme: dark");
    await window.press("Enter");
    await window.appears("[data-theme=dark]");
    await window.run(() => document.querySelector("[data-testid=transcript]").focus());
    await window.press("PageUp");
    await window.press("PageUp");
    await window.appears(id("jump-to-latest"));
    // WebDriver's clicks miss on a zoomed page.
    await window.run(() => document.querySelector("#composer").focus());
    await type(window, [..."half a thought"]);
    return "half a thought";
  });
  const early = await expectNoJump(box);
  expect(early).toMatch(/Latest rgb\(227, 230, 234\)/);
});

test("keys that come before the framework are kept, and a message among them is sent once", async () => {
  const { box } = await pictured(async (window) => {
    await window.type(id("composer"), "begun ");
    return "begun ";
  });
  const window = await heldLaunch(box);
  await type(window, [..."early", Key.Enter, ..."ad so", ...Array(4).fill(Key.ArrowLeft)]);
  expect(await window.value(`${COVER} textarea`)).toBe("ad so");
  await window.run(() => globalThis.goOn());
  await window.keys("n");
  await window.alive();
  await type(window, [Key.End, ..." on"]);
  expect(await window.value(id("composer"))).toBe("and so on");
  await window.shows("[data-kind=agent]", "begun early");
  expect(
    box
      .prompts()
      .slice(2)
      .map((texts) => texts.at(-1)),
  ).toEqual(["begun early"]);
});

test("a shortcut that comes before the framework takes effect", async () => {
  const window = await heldLaunch((await pictured()).box);
  await window.keys([Key.Ctrl, "k"]);
  await goOn(window);
  await window.appears("[role=dialog] [role=combobox]:focus");
});

test("what is typed after a shortcut goes where the shortcut leads", async () => {
  const { box, threadId } = await pictured();
  const window = await heldLaunch(box);
  await type(window, [..."old", [Key.Ctrl, "n"], ..."say hix", Key.Backspace, Key.Enter, [Key.Ctrl, "k"], ..."the"]);
  await window.run(() => globalThis.goOn());
  await type(window, [..."me"]);
  await window.appears("[role=dialog] [role=combobox]:focus");
  await expect.poll(() => window.value("[role=combobox]")).toBe("theme");
  await window.shows("[data-kind=agent]", /^You said: say hi\n/);
  expect(JSON.stringify(await invoke(window, "thread_open", { threadId }))).toContain('"old"');
});

test("with a panel whose styles load on demand, the whole conversation comes back", async () => {
  const { box } = await pictured(async (window) => {
    await window.keys([Key.Ctrl, "d"]);
    await window.appears(id("check"));
    return "Terminals";
  });
  const window = await Window.open(box, []);
  await window.appears(id("check"));
  await window.shows("[data-kind=agent]", /Step 28.*Step 29/s);
});

test("what is typed for a thread that is deleted meanwhile is kept, and sent to no other", async () => {
  const { box, threadId } = await pictured();
  const window = await heldLaunch(box);
  await type(window, [..."for the story", Key.Enter]);
  await invoke(window, "thread_delete", { threadId });
  await goOn(window);
  expect(await window.value(id("composer"))).toBe("for the story");
  expect(box.prompts()).toHaveLength(2);
});

test("in a window of another size it is hidden, and still takes keys", async () => {
  const window = await heldLaunch((await pictured()).box);
  await window.resize(900, 600);
  await window.appears(`${COVER}[hidden]`);
  await type(window, [..."unseen"]);
  await goOn(window);
  expect(await window.value(id("composer"))).toBe("unseen");
});

test("there is none after anything that it shows has changed while the window was closed", async () => {
  const { box, threadId, other } = await pictured();
  const call = async (name, args) => {
    const core = new Core(box);
    await core.call(name, args);
    await core.quit();
  };
  const changes = [
    ["a further turn", () => box.tiller(["run", "--thread", threadId, "a further turn"])],
    ["a new thread", () => box.tiller(["run", "--model", "acp:mock", "a new thread"])],
    ["Renamed", () => call("thread_rename", { threadId: other.id, title: "Renamed" })],
    ["Bard", () => box.mock({ turns: { story }, settings: { title: "Bard" } })],
    ["dark", () => call("preferences_set", { preferences: { theme: "dark" } })],
    [SECRET, () => call("preferences_set", { preferences: { zoom: 125 } })],
  ];
  for (const [shown, change] of changes) {
    await change();
    await rest(await expectNoPicture(box), shown);
  }
});

test("`tiller FOLDER` gets the picture only if that is of the folder's thread", async () => {
  const { box } = await pictured();
  const same = await heldLaunch(box, [box.ws]);
  await same.shows(COVER, SECRET);
  same.kill();
  await box.stopService();
  mkdirSync(box.path("../elsewhere"));
  await (await expectNoPicture(box, [box.path("../elsewhere")])).shows("main", "What shall we do in elsewhere?");
});

test("with --host, neither machine's picture is shown", async () => {
  const [near, far] = [(await pictured()).box, (await pictured()).box];
  await reachOverSsh(near, far);
  await (await expectNoPicture(near, ["--host", "desk"])).shows("nav", "on desk");
});

test.each(["threadId", "other"])("deleting a thread that it shows (%s) takes it off the disk", async (which) => {
  const { box, threadId, other } = await pictured();
  expect(box.read(pictureFile(box))).toContain(other.title);
  await new Core(box).call("thread_delete", { threadId: which === "other" ? other.id : threadId });
  expect(box.read(pictureFile(box))).toBeNull();
});

test("a stored picture can hold no script, handler or address, and the CSP is in force over it", async () => {
  const { box } = await pictured();
  const stored = JSON.parse(box.read(pictureFile(box)));
  const picture = JSON.parse(stored.picture);
  const attributes = {
    id: "root",
    onclick: "alert(1)",
    src: "/other.png",
    href: "/other",
    style: "background: url(/a)",
  };
  const planted = ["script", "iframe", "style", "img", "a"].map((tag) => [tag, attributes, []]);
  picture.content[2].push('</script><p class="planted">');
  picture.content[2].push(["div", { class: "planted" }, planted]);
  box.write(pictureFile(box), JSON.stringify({ ...stored, picture: JSON.stringify(picture) }));
  const window = await heldLaunch(box);
  expect(await window.run(() => document.querySelector(".planted").innerHTML)).toBe('<img><a href="#"></a>');
  const refused = await window.browser.executeAsync((done) => {
    document.addEventListener("securitypolicyviolation", (event) => done(event.effectiveDirective));
    document.body.append(Object.assign(document.createElement("script"), { textContent: "globalThis.ran = true" }));
  });
  expect(refused).toMatch(/^script-src/);
});
