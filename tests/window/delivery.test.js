import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { install } from "../agents/recipes.js";
import { GitHub } from "../remote/github.js";
import { commitFiles, configureGit, sh } from "../support/git.js";
import { Sandbox } from "../support/sandbox.js";
import { id, Window } from "../support/window.js";

const SOURCE = `export function total(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  return sum;
}
`;

const TEST = `import { total } from "./cart.mjs";
const sum = total([{ price: 2, count: 3 }]);
if (sum !== 6) {
  console.log(\`Expected 6, got \${sum}.\\nTo fix it: edit \${process.cwd()}/cart.mjs item.quantity item.count\`);
  process.exit(1);
}
`;

test("the real claude: an edit, a failing check, a fix, a commit, a pull request, and back from a line", async () => {
  const box = await install(new Sandbox(), "claude");
  configureGit(box);
  commitFiles(box, { "cart.mjs": SOURCE, "test.mjs": TEST, ".tiller/project.json": '{"check": "node test.mjs"}' });
  const github = await GitHub.start(box);
  sh(box, "sed -i '1i // A note of mine' cart.mjs");
  const window = await Window.open(box);
  await window.pick("acp:claude");
  await window.send(`edit ${box.path("cart.mjs")} item.price item.price * item.quantity`);
  await window.decide("allow_once");
  await window.idle();

  await window.click(id("review"));
  await window.click("button=Set up a check…");
  await window.shows("[role=dialog]", "node test.mjs");
  await window.click("button=Trust and run");
  await window.shows(id("check", "[data-verdict=failed]"), "Expected 6, got NaN.");
  await window.screenshot("check-failed");
  await window.click(id("send-failure"));
  await window.decide("allow_once");
  await window.idle();
  await window.shows(id("check", "[data-verdict=stale]"), "cart.mjs has changed since.");
  await window.click(id("run-check"));
  await window.appears(id("check", "[data-verdict=passed]"));

  await window.click(id("commit"));
  await window.shows(id("assurances"), "The check passed, but with edits that this commit leaves out.");
  await window.browser.$("[aria-label='Commit message']").setValue("Count each item");
  await window.screenshot("commit");
  await window.click(id("confirm-commit"));
  await window.shows("[data-kind=notice]", "Committed 1 file to main");
  expect(sh(box, "git show HEAD:cart.mjs")).toBe(SOURCE.replace("item.price", "item.price * item.count").trim());
  expect(sh(box, "git diff")).toContain("+// A note of mine");

  await window.shows(id("git-branch"), /main\s*↑1/);
  await window.click(id("git-branch"));
  await window.click("button=Pull request…");
  await window.click("button=Push to origin and open");
  await window.shows(id("pull-request"), /Open\s*Count each item\s*#1/);
  await window.shows(id("git-branch"), "#1");
  expect(github.pulls).toMatchObject([{ title: "Count each item", baseRefName: "main" }]);
  await window.screenshot("pull-request");

  await window.click("[data-tab=files]");
  await window.click("[role=treeitem][data-path='cart.mjs']");
  await window.click("[data-line='1']");
  await window.shows(id("line-bar"), "No thread wrote this line");
  await window.click("[data-line='5']");
  await window.shows(id("line-bar"), "Turn 2: The check");
  await window.click(".origin");
  const marked = () => [...(CSS.highlights.get("found-current") ?? [])].map(String);
  await expect.poll(() => window.run(marked)).toEqual([expect.stringContaining("The check “node test.mjs” failed")]);
  await window.screenshot("blame");
});

test("the user's terminal gets the keys that the menus have, and outlasts the window", async () => {
  const box = new Sandbox().mock();
  box.write(`${box.home}/.bashrc`, "PS1='ready> '\n").env.SHELL = "/bin/bash";
  let window = await Window.open(box);
  await window.click(id("composer"));
  const xdotool = (...words) => execFileSync("xdotool", words);
  xdotool("search", "--onlyvisible", "--name", "^Tiller$", "windowfocus", "--sync");
  xdotool("key", "ctrl+grave");
  await window.shows(id("shell"), "ready>");
  xdotool("type", "echo wrong");
  xdotool("key", "ctrl+a", "ctrl+k");
  xdotool("type", "kept=$((6*7)); echo set$kept\n");
  await window.shows(id("shell"), "set42");
  await window.lacks("[role=dialog]");
  await window.shows(id("shell"), /set42\s+ready>/);
  await window.screenshot("shell");
  expect((await window.texts(id("shell")))[0].match(/ready>/g)).toHaveLength(2);
  xdotool("key", "ctrl+grave", "ctrl+k");
  await window.appears("[role=dialog]");

  window.kill();
  await expect.poll(() => window.process()).toBeUndefined();
  window = await Window.open(box, []);
  await window.click(id("composer"));
  xdotool("search", "--onlyvisible", "--name", "^Tiller$", "windowfocus", "--sync");
  xdotool("key", "ctrl+grave");
  await window.shows(id("shell"), "set42");
  await window.appears(".shell :focus");
  xdotool("type", "echo still$kept\n");
  await window.shows(id("shell"), "still42");
});
