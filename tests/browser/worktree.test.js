import { join } from "node:path";
import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";
import { commitFiles, configureGit, sh } from "../support/git.js";

const SETUP = 'echo added 212 packages; until [ -e "$TILLER_PROJECT/../out/go" ]; do sleep 0.05; done; touch ready';

test("a worktree starts as chosen, is set up once trusted, follows a rename, and brings back the ticked files", async () => {
  const { box, thread, tab } = await openOnMock({}, ({ box }) => {
    configureGit(box);
    commitFiles(box, {
      "a.txt": "old\n",
      ".gitignore": "ready\n",
      ".tiller/project.json": JSON.stringify({ setup: SETUP }),
    });
    sh(box, "git branch dev; echo mine > draft.txt");
  });
  await tab.click('role=button[name="Worktree options…"]');
  await tab.shows("[name=base] option", /main \(current\).*dev/s);
  await tab.type("[name=branch]", "dev");
  await tab.click("[name=withChanges]");
  await tab.click('role=button[name="Create"]');
  await tab.shows("[role=dialog]", "There is a branch called dev already");
  await tab.screenshot("worktree-options");
  await tab.page.fill("[name=branch]", "fix/login");
  await tab.click('role=button[name="Create"]');
  await tab.shows(id("worktree"), "fix/login");

  await tab.shows(id("setup-offer"), SETUP);
  await tab.screenshot("setup-offer");
  await tab.click('role=button[name="Trust and run"]');
  await tab.shows(`${id("setup")} ${id("screen")}`, "added 212 packages");
  await thread.send("hello");
  await tab.screenshot("setup");
  expect(box.prompts()).toEqual([]);
  box.signal("go");
  await tab.shows("[data-kind=notice]", "The worktree is set up");
  await tab.lacks(id("setup"));
  await thread.ended();

  const [{ cwd }] = await box.json(["threads"]);
  expect([box.read(join(cwd, "ready")), box.read(join(cwd, "draft.txt"))]).toEqual(["", "mine\n"]);
  sh(box, "git branch -m better; echo new > a.txt; echo later > b.txt", cwd);
  await tab.run(() => window.dispatchEvent(new Event("focus")));
  await tab.shows(id("worktree"), "better");

  await tab.click(id("worktree"));
  await tab.click("text=Bring changes back…");
  await tab.click('[aria-label="Bring back b.txt"]');
  await tab.screenshot("bring-back-choice");
  await tab.click('role=button[name="Bring back"]');
  await tab.shows("[data-kind=restore]", "You brought a.txt back to the project.");
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["new\n", null]);
  await tab.click(id("undo-restore"));
  await tab.click(id("confirm-revert"));
  await expect.poll(() => box.read("a.txt")).toBe("old\n");
});

test("a rename's two ends are ticked together, the entry names conflicts, and removal asks about later edits", async () => {
  const { box, thread, tab } = await openOnMock({}, ({ box }) => {
    configureGit(box);
    commitFiles(box, { "old.txt": "1\n2\n3\n", "both.txt": "first\n" });
  });
  await tab.click("text=Work in a worktree");
  await tab.shows(id("worktree"), "tiller/");
  const { cwd } = (await thread.open()).state.summary;
  sh(box, "git mv old.txt new.txt; echo theirs > both.txt", cwd);
  box.write("both.txt", "mine\n");
  const isTicked = (path) => tab.page.isChecked(`[aria-label="Bring back ${path}"]`);

  await tab.click(id("worktree"));
  await tab.click("text=Bring changes back…");
  await tab.click('[aria-label="Bring back new.txt"]');
  expect(await isTicked("old.txt")).toBe(false);
  await tab.click('[aria-label="Bring back old.txt"]');
  expect(await isTicked("new.txt")).toBe(true);
  await tab.screenshot("bring-back-rename");
  await tab.click('role=button[name="Bring back with conflicts"]');
  await tab.shows("[data-kind=restore]", "Conflicts to resolve: both.txt.");

  box.write("both.txt", "resolved\n");
  await tab.click(id("worktree"));
  await tab.click("text=Remove the worktree");
  await tab.shows("[role=dialog]", "both.txt, but those lines were edited since");
  await tab.screenshot("remove-edited-since");
  await tab.click('role=button[name="Discard and remove"]');
  await tab.shows("[data-kind=notice]", "Its files stay in");
});
