import { join } from "node:path";
import { expect, test } from "vitest";
import { commitFiles, configureGit, sh } from "../support/git.js";
import { Sandbox } from "../support/sandbox.js";
import { id, Window } from "../support/window.js";

const SETUP = 'echo added 212 packages; until [ -e "$TILLER_PROJECT/../out/go" ]; do sleep 0.05; done; touch ready';

test("a worktree starts as chosen, is set up once trusted, follows a rename, and brings back the ticked files", async () => {
  const box = new Sandbox().mock();
  configureGit(box);
  commitFiles(box, {
    "a.txt": "old\n",
    ".gitignore": "ready\n",
    ".tiller/project.json": JSON.stringify({ setup: SETUP }),
  });
  sh(box, "git branch dev; echo mine > draft.txt");
  const window = await Window.open(box);
  await window.pick("acp:mock");
  await window.click("button=Worktree options…");
  await window.shows("[name=base]", /main \(current\).*dev/s);
  await window.type("[name=branch]", "dev");
  await window.click("[name=withChanges]");
  await window.click("button=Create");
  await window.shows("[role=dialog]", "There is a branch called dev already");
  await window.screenshot("worktree-options");
  await window.type("[name=branch]", "fix/login");
  await window.click("button=Create");
  await window.shows(id("worktree"), "fix/login");

  await window.shows(id("setup-offer"), SETUP);
  await window.screenshot("setup-offer");
  await window.click("button=Trust and run");
  await window.shows(`${id("setup")} ${id("screen")}`, "added 212 packages");
  await window.send("hello");
  await window.screenshot("setup");
  expect(box.prompts()).toEqual([]);
  box.signal("go");
  await window.shows("[data-kind=notice]", "The worktree is set up");
  await window.lacks(id("setup"));
  await window.idle();

  const [{ cwd }] = await box.json(["threads"]);
  expect([box.read(join(cwd, "ready")), box.read(join(cwd, "draft.txt"))]).toEqual(["", "mine\n"]);
  sh(box, "git branch -m better; echo new > a.txt; echo later > b.txt", cwd);
  await window.turn("again");
  await window.shows(id("worktree"), "better");

  await window.click(id("worktree"));
  await window.click("div*=Bring changes back");
  await window.click('[aria-label="Bring back b.txt"]');
  await window.screenshot("bring-back-choice");
  await window.click("button=Bring back");
  await window.shows("[data-kind=restore]", "You brought a.txt back to the project.");
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["new\n", null]);
  await window.click(id("undo-restore"));
  await window.click(id("confirm-revert"));
  await expect.poll(() => box.read("a.txt")).toBe("old\n");
});
