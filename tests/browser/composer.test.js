// Images, mentions, completion and history in the message box.

import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";
import { PNG } from "../support/png.js";

const COMPOSER = id("composer");
const capabilities = { promptCapabilities: { image: true, embeddedContext: true } };
const png = Buffer.from(PNG, "base64");
const kinds = (box) => box.sent("session/prompt").map(({ prompt }) => prompt.map(({ type }) => type));

/** Pastes a file that begins with these bytes and presses Enter, with no time between. */
function pasteAndSend(tab, start, size) {
  return tab.run(
    ([start, size]) => {
      const bytes = new Uint8Array(size);
      bytes.set(start);
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([bytes], "shot.png", { type: "image/png" }));
      const box = document.getElementById("composer");
      box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
      box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    },
    [[...start], size],
  );
}

test("a message waits for an image that is still on its way, and stays if that is refused", async () => {
  const { box, tab } = await openOnMock({ capabilities });
  await tab.type(COMPOSER, "What is this?");
  await pasteAndSend(tab, [], 100);
  await tab.shows(id("toast"), "shot.png is not a PNG");
  await expect.poll(() => tab.value(COMPOSER)).toBe("What is this?");
  await pasteAndSend(tab, png, 6 << 20);
  await expect.poll(() => kinds(box)).toEqual([["text", "image"]]);
});

test("a bad file among good ones is named, and the good ones are attached", async () => {
  const { tab } = await openOnMock({ capabilities });
  const file = (name, buffer) => ({ name, buffer, mimeType: "image/png" });
  const files = [file("bad.png", Buffer.from("text")), file("a.png", png), file("b.png", png)];
  await tab.page.locator("input[type=file]").setInputFiles(files);
  await tab.shows(id("toast"), "bad.png is not a PNG");
  await tab.appears(".draft-images img[alt='a.png']");
  await tab.appears(".draft-images img[alt='b.png']");
});

test("the composer shows the files and folders that the agent then gets", async () => {
  const { box, tab } = await openOnMock({ capabilities });
  box.write("README.md", "Read me").write("src/main.rs", "fn main() {}");
  await tab.type(COMPOSER, "Check @README.md's text, `@src/main.rs`, @src/ and @nothing.md too");
  await tab.shows(id("mentioned"), /^README.md\nmain.rs\nsrc$/);
  await tab.screenshot("mentions");
  await tab.press("Enter");
  await expect.poll(() => kinds(box)).toEqual([["text", "resource", "resource", "resource_link"]]);
  await tab.lacks(id("mentioned"));
});

test("Enter completes what was meant as a path, and sends what was not", async () => {
  const { box, tab } = await openOnMock();
  box.write("README.md", "").write("docs/my notes.md", "");
  await tab.type(COMPOSER, "thanks @me");
  await tab.shows("#suggestions", "README.md");
  await tab.screenshot("completion");
  await tab.press("Enter");
  await expect.poll(() => box.prompts()).toEqual([["thanks @me"]]);

  await tab.type(COMPOSER, "@doc");
  await tab.shows("#suggestions [aria-selected=true]", /^docs\//);
  await tab.press("Enter");
  await tab.page.keyboard.type('@"docs/my n');
  await tab.shows("#suggestions [aria-selected=true]", /^my notes.md/);
  await tab.press("Enter");
  expect(await tab.value(COMPOSER)).toBe('@docs/ @"docs/my notes.md" ');
});

test("completing inside a mention replaces all of it, and a list that Esc closed comes back", async () => {
  const { box, tab } = await openOnMock();
  box.write("README.md", "");
  await tab.type(COMPOSER, "@READ");
  await tab.appears("#suggestions");
  await tab.press("Escape");
  await tab.lacks("#suggestions");
  await tab.press("Control+a", "Backspace");
  await tab.page.keyboard.type("@READ");
  await tab.appears("#suggestions");

  await tab.page.keyboard.type("X.txt now");
  await tab.press(...Array(9).fill("ArrowLeft"));
  await tab.shows("#suggestions", "README.md");
  await tab.press("Tab");
  expect(await tab.value(COMPOSER)).toBe("@README.md now");
});

test("Up goes on past a slash command", async () => {
  const offer = ({ update }) =>
    update({ sessionUpdate: "available_commands_update", availableCommands: [{ name: "compact", description: "" }] });
  const { tab } = await openOnMock({ turns: { first: offer } }, async ({ thread }) => {
    for (const text of ["first", "/compact"]) await thread.turn(text);
  });
  for (const [key, text] of [
    ["ArrowUp", "/compact"],
    ["ArrowUp", "first"],
    ["ArrowDown", "/compact"],
    ["ArrowDown", ""],
  ]) {
    await tab.press(key);
    await expect.poll(() => tab.value(COMPOSER)).toBe(text);
  }
});

test("Shift+Tab keeps the focus in the message box while the agent has not yet listed its modes", async () => {
  const availableModes = ["ask", "plan"].map((id) => ({ id, name: id.toUpperCase() }));
  const { box, tab } = await openOnMock({
    session: { modes: { currentModeId: "ask", availableModes } },
    methods: { "session/new": ({ signal, byDefault }) => signal("start").then(byDefault) },
  });
  await expect.poll(() => box.sent("session/new")).toHaveLength(1);
  await tab.click(COMPOSER);
  await tab.press("Shift+Tab");
  await tab.hasFocus(COMPOSER);
  box.signal("start");
  await tab.shows(id("option-mode"), "ASK");
  await tab.press("Shift+Tab");
  await tab.shows(id("option-mode"), "PLAN");
});
