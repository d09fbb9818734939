import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";
import { LINES, shell } from "../support/review.js";

test("Changes follows a running command, shows a rename as one, and leaves out what was taken back by hand", async () => {
  const go = async ({ tool, update, childProcess, signal, ws }) => {
    tool({ kind: "execute", title: "sh", status: "in_progress" });
    childProcess.execSync("mv src/cart.txt src/basket.txt; mv notes.md NOTES.md; echo first > log.txt", { cwd: ws });
    await signal("more");
    childProcess.execSync("sed -i 's/one/ONE/; s/nine/NINE/' src/basket.txt", { cwd: ws });
    await signal("end");
    update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
  };
  const { box, thread, tab } = await openOnMock({ turns: { "Rename the cart to a basket": go } });
  box.write("src/cart.txt", LINES).write("notes.md", "# Notes\n");
  await tab.appears(id("composer"));
  await tab.press("Control+d");
  await tab.click("role=button[name='Last turn']");
  await thread.send("Rename the cart to a basket");
  await tab.shows(id("changes-summary"), /3 files so far\s+\+1 −0/);
  box.signal("more");
  await tab.shows(id("diffs"), /Renamed from src\/cart.txt.*ONE/s);
  await tab.screenshot("changes-live");
  box.signal("end");
  await tab.shows(id("review"), /3 files changed\s+\+3 −2/);
  await tab.shows(id("thread-size"), /\+3\s*−2/);

  box.write("src/basket.txt", LINES.replace("nine", "NINE"));
  await tab.run(() => window.dispatchEvent(new Event("focus")));
  await tab.shows(id("changes-summary"), /3 files\s+\+2 −1/);
  await tab.click("role=button[name='Revert all…']");
  await tab.shows(id("revert-file", '[data-path="src/basket.txt"]'), "Gets its old name back.");
  await tab.screenshot("revert-rename");
  await tab.click(id("confirm-revert"));
  await expect.poll(() => [box.read("src/cart.txt"), box.read("src/basket.txt")]).toEqual([LINES, null]);
  await tab.lacks(id("thread-size"));
});

/** The review of a turn that changed the first and last line of `a`, and ran `more`. */
async function review(more = "") {
  const { box, tab } = await openOnMock({ turns: { shell } });
  box.write("a", LINES).write("old", LINES.toUpperCase()).write("gone", "x\n");
  box.write("../out/command", `sed -i 's/one/ONE/; s/nine/NINE/' a; ${more}`);
  await tab.turn("shell");
  await tab.click(id("review"));
  await tab.appears('[data-file="a"] [data-hunk="1"]');
  return { box, tab };
}

test("Revert file asks first if a hunk was kept, and leaves that hunk", async () => {
  const { box, tab } = await review();
  await tab.press("Alt+k");
  await tab.shows('[data-hunk="0"]', "Kept");
  await tab.click("role=button[name='Revert file']");
  await tab.shows(id("revert-file"), "Leaves the hunks that you kept.");
  expect(box.read("a")).toMatch(/ONE.*NINE/s);
  await tab.click(id("confirm-revert"));
  await expect.poll(() => box.read("a")).toBe(LINES.replace("one", "ONE"));
});

test("keys keep and revert only with the focus among the changes, and Ctrl+Enter sends a comment", async () => {
  const { box, tab } = await review();
  await tab.click(id("composer"));
  await tab.press("Alt+r", "Alt+k", "Alt+c");
  await tab.hasFocus(".line-comment textarea");
  await tab.press("Alt+r", "Alt+k");
  await tab.page.locator(".line-comment textarea").fill("Why shout?");
  await tab.press("Control+Enter");
  await tab.shows("[data-kind=agent]", "address my comments");
  expect(box.prompts().at(-1)[0]).toContain("a:1\n> ONE\nWhy shout?");
  await tab.idle();
  expect(await tab.texts(`${id("diffs")} .kept, [data-kind=restore]`)).toEqual([]);

  await tab.click(id("composer"));
  await tab.press("Alt+ArrowDown");
  await tab.appears('[data-hunk="1"][data-current=true]');
  await tab.press("Alt+r");
  await expect.poll(() => box.read("a")).toBe(LINES.replace("one", "ONE"));
});

test("the panel marks and finds files by name, and looks at the disk again when the pointer or focus returns", async () => {
  const { box, tab } = await review("mv old moved; rm gone; echo y > fresh");
  await tab.shows(id("changes-summary"), "4 files");
  expect(await tab.texts(".status-letter")).toEqual(["", "N", "D", "R"]);
  expect(await tab.texts(`${id("file-title")} .path`).then(([first]) => first.trim())).toBe("a");
  await tab.press("Control+f", ..."moved");
  await tab.shows("[data-found] .path", "moved");
  await tab.screenshot("changes-marks");

  await tab.click(id("composer"));
  box.write("a", LINES);
  await tab.page.hover(id("changes-summary"));
  await tab.shows(id("changes-summary"), "3 files");
  box.write("gone", "x\n");
  await tab.press("Alt+ArrowUp");
  await tab.shows(id("changes-summary"), "2 files");
});

test("a rename that cannot be merged says that it stays, and what a tick does instead", async () => {
  const { box, tab } = await review("mv old moved; sed -i s/FIVE/5/ moved");
  box.write("moved", box.read("moved").replace("5", "mine"));
  await tab.click("role=button[name='Revert all…']");
  const line = id("revert-file", "[data-path=moved]");
  await tab.shows(line, /Stays as it is\..*Tick it to replace it with old as that was/s);
  await tab.click(`${line} input`);
  await tab.shows(line, "Loses the edits made since.");
  await tab.click(id("confirm-revert"));
  await expect.poll(() => [box.read("old"), box.read("moved")]).toEqual([LINES.toUpperCase(), null]);
});

test("the lines in view stay where they are, and are not made again, while the files above them are read", async () => {
  const { box, tab } = await openOnMock({ turns: { shell } });
  for (let file = 10; file < 40; file++) box.write(`f${file}.txt`, "old\nsame\n".repeat(30));
  box.write("../out/command", "sed -i s/old/new/ f*.txt");
  await tab.turn("shell");
  await tab.click(id("review"));
  await tab.appears(".diff-line.added");
  await tab.run(() => {
    const list = document.querySelector("[data-testid=diffs]");
    globalThis.firstLines = new Set();
    new MutationObserver(() => {
      const line = list.querySelector('[data-file="f30.txt"] .diff-line.removed');
      if (line) globalThis.firstLines.add(line);
    }).observe(list, { subtree: true, childList: true });
    document.querySelector(".changed-files > div").scrollTop = 18 * 26;
  });
  await tab.click(id("changed-file", '[data-path="f30.txt"]'));
  await tab.appears('[data-file="f29.txt"] .diff-line.added');
  await tab.shows(id("top-title"), "f30.txt");
  expect(await tab.run(() => globalThis.firstLines.size)).toBe(1);
});

test("the tree of files stays where it is scrolled to, from its first moment", async () => {
  const { box, tab } = await openOnMock({ turns: { shell } });
  box.write("../out/command", "for n in $(seq 10 99); do echo new > f$n.txt; done");
  await tab.turn("shell");
  await tab.run(() => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector("[data-testid=changed-file]")) return;
      observer.disconnect();
      document.querySelector(".changed-files > div").scrollTop = 60 * 26;
    }).observe(document.body, { subtree: true, childList: true });
  });
  await tab.click(id("review"));
  await tab.appears(".diff-line.added");
  await tab.page.waitForTimeout(500);
  expect(await tab.run(() => document.querySelector(".changed-files > div").scrollTop)).toBe(60 * 26);
});
