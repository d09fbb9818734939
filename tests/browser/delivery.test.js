import { expect, test } from "vitest";
import { failedJob, GitHub } from "../remote/github.js";
import { id, PHONE, Tab } from "../support/browser.js";
import { committing, NINE } from "../support/committing.js";
import { inWorktree } from "../support/worktree.js";

const button = (name) => `role=button[name="${name}"]`;
const lastPrompt = (box) => box.prompts().at(-1).at(-1);

test("a check is set up from the manifest, runs, turns stale, and a commit by hunk says what is known", async () => {
  const { box, core, run, here, changed } = await committing({
    a: NINE,
    b: "b\n",
    Makefile: "test:\n\t@grep -n 8 a\n",
  });
  await run("sed -i 's/two/2/; s/eight/8/' a; echo more >> b");
  const tab = await Tab.open(core);
  await tab.press("F8");
  expect(await tab.value(id("check-command"))).toBe("make test");
  await tab.screenshot("check-settings");
  await tab.press("Enter");
  await tab.shows(id("check", "[data-verdict=passed]"), "make test");
  here("sed -i s/five/mine/ a");
  await tab.shows(id("check", "[data-verdict=stale]"), "a has changed since.");

  box.write(".git/hooks/pre-commit", "#!/bin/sh\necho 'b: no trailing words'; exit 1", { mode: 0o755 });
  await tab.press("Alt+Shift+C");
  await tab.shows(id("assurances"), "Not checked as it is now");
  await tab.page.fill("[aria-label='Commit message']", "Use digits");
  await tab.click(`${id("commit-file", "[data-path=a]")} button`);
  await tab.click("[role=dialog] [data-hunk='1'] input");
  await tab.click("[aria-label='Commit b']");
  await tab.screenshot("commit-hunks");
  await tab.press("Control+Enter");
  await tab.shows(id("refusal"), "b: no trailing words");
  await tab.screenshot("commit-refused");
  await tab.click(`[role=dialog] >> ${button("Send to the agent")}`);
  await expect.poll(() => lastPrompt(box)).toContain("b: no trailing words");
  await tab.idle();

  here("rm .git/hooks/pre-commit");
  await tab.click(id("commit"));
  expect(await tab.value("[aria-label='Commit message']")).toBe("Use digits");
  await tab.shows(id("commit-file"), "1 of 2 hunks");
  await tab.click("[aria-label='Commit b']");
  await tab.page.dblclick(id("confirm-commit"));
  await tab.shows(id("changes-summary"), "1 committed");
  expect(changed("HEAD^ HEAD")).toEqual(["-two", "+2", "+more"]);
  await tab.click(button("Uncommitted"));
  await tab.shows(".diff-line.added", /mine.*8/s);
  await tab.lacks(`${id("revert-hunk")}:not([hidden])`);
  await tab.screenshot("uncommitted");
});

test("a pull request's failing log and its comments go to the agent", async () => {
  const { box, core, run, commit } = await committing({ a: NINE });
  const github = await GitHub.start(box);
  await run("sed -i s/two/2/ a");
  await commit("Use a digit");
  const tab = await Tab.open(core);
  await tab.click(id("git-branch"));
  await tab.shows(id("remote"), "1 commit not yet pushed.");
  await tab.click(button("Pull request…"));
  await tab.click("text=As a draft");
  await tab.screenshot("pull-request-draft");
  await tab.click(button("Push to origin and open"));
  await tab.shows(id("pull-request"), /Draft.*No checks or comments yet/s);

  github.checks = [{ ...failedJob("lint", 6), conclusion: "SUCCESS" }, failedJob("test (ubuntu)", 7)];
  github.logs[7] = "expected two";
  github.lineComments = [
    {
      user: { login: "reviewer" },
      body: "<b>Spell</b> it <!-- hidden -->",
      path: "a",
      line: 2,
      created_at: "2026-01-01T00:00:00Z",
    },
  ];
  await tab.click(button("Fetch, and ask the forge"));
  await tab.shows(id("forge-comment"), "<b>Spell</b> it <!-- hidden -->");
  await tab.screenshot("pull-request-checks");
  await tab.click(`${id("forge-check")} >> ${button("Send to the agent")}`);
  await expect.poll(() => lastPrompt(box)).toMatch(/expected two.*test \(ubuntu\)/s);
  await tab.click(`${id("forge-comment")} >> ${button("Send to the agent")}`);
  await expect.poll(() => lastPrompt(box)).toContain("reviewer on a:2:\n<b>Spell</b> it");
});

test("on a phone, a worktree takes in its base and hands the conflict to the agent", async () => {
  const { box, core, thread, run, here, there } = await inWorktree({ a: NINE });
  await run("sed -i s/two/ours/ a");
  here("sed -i s/two/theirs/ a; git commit -qam theirs");
  const tab = await Tab.open(core, PHONE);
  await tab.click(id("changes"));
  await tab.appears(".diff-line.added");
  await tab.screenshot("phone-check");
  await tab.click(id("commit"));
  await tab.appears(id("assurances"));
  await tab.screenshot("phone-commit");
  await tab.click(id("confirm-commit"));
  await tab.click("[data-tab=branch]");
  await tab.shows(id("base"), "1 commit ahead of main, and 1 behind.");
  await tab.click(button("Take in 1 commit"));
  await tab.shows(id("banner"), "A merge is in progress. It has conflicts in 1 file.");
  await tab.screenshot("phone-merge");
  await tab.click(button("Ask the agent to resolve"));
  await tab.lacks(id("panel"));
  await expect.poll(() => lastPrompt(box)).toContain("```text\na: has conflict markers\n```");
  await thread.ended();
  there("sed -i '/^[<=>]/d' a");
  await tab.click(id("git-branch"));
  await tab.click(button("Finish the merge"));
  await tab.shows(id("base"), "2 commits ahead of main.");
});
