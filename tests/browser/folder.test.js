import { expect, test } from "vitest";
import { id, openOnMock, Tab } from "../support/browser.js";
import { committing } from "../support/committing.js";

const CODE = Array.from({ length: 400 }, (_, at) => `const value${at + 1} = "text ${at + 1}";\n`).join("");
const DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";
const SELECTED = ".diff-line[data-selected=true]";

test("files are found, read and mentioned from the keyboard, and a line leads to another thread's prompt", async () => {
  const { box, core, thread, run } = await committing({
    "src/deep/values.js": CODE,
    "docs/guide.md": "# Guide\n\nSee [the picture](dot.png). <script>alert(1)</script>\n",
    "docs/dot.png": Buffer.from(DOT, "base64"),
  });
  await run("sed -i 's/text 300/written/' src/deep/values.js");
  const other = await core.newThread();
  await other.turn("another");
  await other.open();
  const tab = await Tab.open(core);

  await tab.press("Control+E");
  await tab.page.fill("[role=combobox]", "valjs:299");
  await tab.shows("[role=option]", "values.js");
  await tab.press("Enter");
  await tab.shows(`${SELECTED} .hljs-string`, "text 299");
  await tab.hasFocus(id("lines"));
  await tab.shows("[role=treeitem][aria-selected=true]", "values.js");
  await tab.press("Shift+ArrowDown", "Alt+M");
  await tab.hasFocus(id("composer"));
  expect(await tab.value(id("composer"))).toBe("@src/deep/values.js#L299-L300 ");
  await tab.click('role=button[name="Blame"]');
  await tab.shows("button.blame", "commands");
  await tab.screenshot("files");

  await tab.click("[data-line='301']");
  await tab.press("Control+F");
  await tab.page.keyboard.type("TEXT 12");
  await tab.shows(`${id("find-in-file")} [role=status]`, "1 of 11");
  await tab.press("Enter");
  await tab.shows(SELECTED, "text 120");
  await tab.page.fill("#find-in-file", "written");
  await tab.press("Escape");
  await tab.shows(id("line-bar"), "Turn 1: commands");
  await tab.press("Enter");
  await tab.appears(id("thread-view", `[data-thread-id="${thread.id}"]`));

  await tab.page.focus("[role=tree]");
  await tab.appears("[role=treeitem]");
  await tab.press("Home", "ArrowRight");
  await tab.appears("[data-path='docs/guide.md']");
  await tab.press("ArrowDown", "ArrowDown", "Enter");
  await tab.shows(".preview h1", "Guide");
  box.write("docs/guide.md", "# Changed\n\nSee [the picture](dot.png), [above](#changed): ![A dot](dot.png)\n");
  await tab.shows(".preview h1", "Changed");
  await tab.appears(".preview img");
  await tab.click("text=above");
  await tab.screenshot("files-markdown");
  await tab.lacks(".toast");
  await tab.click(".preview a");
  await expect.poll(() => tab.run(() => document.querySelector(".picture img")?.naturalWidth)).toBe(1);
  await tab.click('role=button[name="Copy the folder\'s path"]');
  await expect.poll(() => tab.run(() => navigator.clipboard.readText())).toBe(box.ws);
});

test("a terminal outlasts a change of thread, its address is a link, and its selection goes to the message", async () => {
  const { tab, core, thread } = await openOnMock({}, ({ thread }) => thread.turn("first"));
  await tab.press("Control+`");
  await tab.hasFocus(".shell textarea");
  const address = `${new URL(tab.page.url()).origin}/served`;
  await tab.page.keyboard.type(`printf '\\n%s %s\\n\\033[6n' ${address} $((6 * 7))\n`);
  await tab.shows(id("shell"), "served 42");
  await tab.press("Control+U");

  const other = await core.newThread();
  await other.turn("second");
  await tab.click("text=second");
  await tab.shows(id("panel"), "No command is running");
  await tab.click(`.thread-item:has-text("first")`);
  await tab.shows(id("shell"), "served 42");
  await tab.screenshot("shell");

  const { x, y } = await tab.page.locator(".xterm-rows > div", { hasText: "served 42" }).boundingBox();
  await tab.page.mouse.move(x + 30, y + 8);
  await tab.appears(".xterm-cursor-pointer");
  const [opened] = await Promise.all([tab.context.waitForEvent("page"), tab.page.mouse.click(x + 30, y + 8)]);
  await expect.poll(() => opened.url()).toBe(address);
  await opened.close();
  await tab.page.mouse.click(x + 400, y + 8, { clickCount: 3 });
  await tab.press("Alt+M");
  await expect.poll(() => tab.value(id("composer"))).toBe(`\`\`\`text\n${address} 42\n\`\`\`\n`);
  await tab.type(id("shell"), "sleep 600\n");
  await expect.poll(() => core.box.children().some(({ command }) => command === "sleep 600 ")).toBe(true);
  await tab.click('role=button[name="Close this terminal"]');
  await tab.shows("[role=dialog]", "That ends what runs in it: sleep.");
  await tab.click('role=button[name="Close it"]');
  await expect.poll(() => thread.call("shells_list")).toEqual([]);
});
