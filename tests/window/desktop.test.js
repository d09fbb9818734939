// What passes between the window and other programs on the desktop: the clipboard, drops, links and the keychain.

import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { startScriptedModel } from "../agents/recipes.js";
import { startKeychain } from "../support/keychain.js";
import { PNG } from "../support/png.js";
import { ROOT, Sandbox } from "../support/sandbox.js";
import { DESKTOP, id, Key, openOnMock, Window } from "../support/window.js";

const capabilities = { promptCapabilities: { image: true, embeddedContext: true } };
const output = (program, ...args) => spawnSync(program, args, { encoding: "utf8" }).stdout;
const clipboard = (...args) => output("xclip", "-selection", "clipboard", "-o", ...args);

async function copy(box, type, content) {
  const file = box.write("../out/copied", content).path("../out/copied");
  box.spawn("xclip", ["-selection", "clipboard", "-t", type, "-quiet", file], { env: process.env, stdio: "ignore" });
  await expect.poll(() => clipboard("-t", "TARGETS")).toContain(type);
}

/** Drags files from another program's window into Tiller's. */
async function drop(box, paths, hasArrived) {
  const program = join(box.out, "drag-source");
  const gtk = output("pkg-config", "--cflags", "--libs", "gtk+-3.0").trim().split(/\s+/);
  execFileSync("cc", [join(ROOT, "tests/support/drag-source.c"), "-o", program, ...gtk]);
  const uris = paths.map((path) => pathToFileURL(box.path(path)).href);
  box.spawn(program, uris, { env: { ...box.env, ...DESKTOP }, stdio: "ignore" });
  const find = () => output("xdotool", "search", "--onlyvisible", "--name", "^Drag source$").trim();
  await expect.poll(find).toBeTruthy();
  // Neither side gives a sign of being ready for the next step, so a drag that was too quick is made again.
  const moves = [60, 150, 400, 500, 510].map((at) => `mousemove ${at} ${at} sleep 0.2`).join(" ");
  const drag = async () => {
    if (await hasArrived()) return true;
    output("xdotool", ...`mousemove --window ${find()} 20 20 sleep 0.2 mousedown 1 ${moves} mouseup 1`.split(" "));
  };
  await expect.poll(drag, { interval: 3000 }).toBe(true);
}

test("another program gets a code block's exact text, and an image that it copied goes with the message", async () => {
  const code = Array.from({ length: 1500 }, (_, line) => `let größe${line} = "zero\u200bwidth";\t// 行`).join("\n");
  const turns = { go: ({ say, code }) => void say(`\`\`\`\n${code}\n\`\`\``) };
  const { box, window } = await openOnMock({ capabilities, values: { code }, turns });
  await window.turn("go");
  await window.run(() => document.querySelector(".code-header button").focus());
  await window.keys(Key.Enter);
  await expect.poll(() => clipboard()).toBe(code);

  await copy(box, "image/png", Buffer.from(PNG, "base64"));
  await window.type(id("composer"), "What is this?");
  await window.keys([Key.Ctrl, "v"]);
  await window.appears(".draft-images");
  await window.keys(Key.Enter);
  await expect.poll(() => box.sent("session/prompt")[1]?.prompt[1]).toMatchObject({ mimeType: "image/png" });
  // The desktop encodes it anew. This is its header, with the width and height.
  const header = (base64) => Buffer.from(base64, "base64").subarray(0, 24);
  expect(header(box.sent("session/prompt")[1].prompt[1].data)).toEqual(header(PNG));
});

test("dropped files are mentioned and dropped images attached, even after one that is refused", async () => {
  const { box, window } = await openOnMock({ capabilities });
  box.write("my notes.md", "Notes").write("../out/bad.png", "text");
  box.write("../out/größe #1.png", Buffer.from(PNG, "base64"));
  await drop(box, ["../out/bad.png", "my notes.md", "../out/größe #1.png"], () => window.value(id("composer")));
  await window.shows(id("toast"), "bad.png is not a PNG");
  await window.appears(".draft-images img[alt='größe #1.png']");
  await window.shows(id("mentioned"), "my notes.md");
  await window.click(id("send"));
  await expect
    .poll(() => box.sent("session/prompt")[0]?.prompt)
    .toMatchObject([{ text: '@"my notes.md" ' }, { resource: { text: "Notes" } }, { type: "image", data: PNG }]);
});

test("a reference link goes to the system's browser and a file:// link to the editor, beside a formula and a diagram", async () => {
  const go = ({ say, update, ws }) => {
    say("- [x] See [the guide][1], where $e^{i\\pi} = -1$.\n\n```mermaid\nsequenceDiagram\n  A->>B: Hello\n```\n\n");
    say("[1]: http://127.0.0.1:1/guide?a=1&b=2");
    const content = { type: "resource_link", name: "notes", uri: `file://${ws}/my%20notes.md#L2` };
    update({ sessionUpdate: "agent_message_chunk", content });
  };
  const box = new Sandbox().mock({ turns: { go } }).write("my notes.md", "first\nsecond\n");
  for (const name of ["xdg-open", "code"]) {
    box.write(`${box.out}/${name}`, `#!/bin/sh\necho "$@" > ${box.out}/${name}.got\n`, { mode: 0o755 });
  }
  box.env.PATH = `${box.out}:${box.env.PATH}`;
  box.write(join(box.home, ".profile"), `PATH=${box.env.PATH}\n`);
  const window = await Window.open(box);
  await window.pick("acp:mock");
  await window.turn("go");
  await window.appears(".formula .katex");
  await expect.poll(() => window.run(() => document.querySelector(".diagram img")?.naturalWidth)).toBeGreaterThan(0);
  await window.screenshot("links");
  await window.click("=the guide");
  await expect.poll(() => box.read("../out/xdg-open.got")).toBe("http://127.0.0.1:1/guide?a=1&b=2\n");
  await window.click(".content-blocks button");
  await window.shows(".diff-line[data-selected=true]", "second");
  await window.click("aria/Open in the editor");
  await expect.poll(() => box.read("../out/code.got")).toContain(`${box.ws}/my notes.md:2`);
  await window.click("aria/Open the folder");
  await expect.poll(() => box.read("../out/xdg-open.got")).toBe(`${box.ws}\n`);
});

test("a key that was typed in Settings comes from the keychain after a crash, and is in no file", async () => {
  const box = new Sandbox();
  box.env.OPENAI_BASE_URL = await startScriptedModel(box);
  const secrets = await startKeychain(box);
  let window = await Window.open(box);
  await window.appears(id("composer"));
  await window.keys([Key.Ctrl, ","]);
  await window.click(id("settings-tab", "[data-page=models]"));
  await window.type(id("provider", `[data-provider=openai] ${id("value")}`), "hunter22");
  await window.keys(Key.Enter);
  await window.shows(id("provider", "[data-provider=openai]"), "1 model found");
  await window.crash();

  window = await Window.open(box);
  await window.pick("openai:scripted");
  await window.turn("say Hello");
  const requests = box.read("../model.jsonl").trim().split("\n").map(JSON.parse);
  expect(requests.find(({ reply }) => reply)).toMatchObject({ key: "Bearer hunter22" });
  expect(secrets()).toEqual(["hunter22"]);
  expect(spawnSync("grep", ["-rl", "hunter22", box.data])).toMatchObject({ status: 1 });
});
