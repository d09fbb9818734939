import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";
import { LINES } from "../support/review.js";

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
