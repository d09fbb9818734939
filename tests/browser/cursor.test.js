import { expect, test } from "vitest";
import { KEY } from "../remote/cursor.js";
import { id, PHONE, Tab } from "../support/browser.js";
import { cloudProject, cloudThread, MODEL } from "../support/cloud.js";
import { Core } from "../support/core.js";
import { sh } from "../support/git.js";

const SCRIPT = "say I will rename it.; run npm test; write a.txt two; write src/b.txt new; say Done.";

test("a cloud agent is checked in Settings, chosen in the dropdown, and its branch is reviewed", async () => {
  const { box, cursor } = await cloudProject();
  box.write("notes.txt", "mine");
  const core = new Core(box);
  const thread = await core.newThread();
  await thread.open();
  const tab = await Tab.open(core);

  await tab.click(id("model-picker"));
  await tab.click(id("set-up-models"));
  const form = id("provider", '[data-provider="remote-agent:cursor"]');
  cursor.key = "another";
  await tab.click(`${form} [type=submit]`);
  await tab.shows(form, "The API key was refused");
  cursor.key = KEY;
  await tab.click(`${form} [type=submit]`);
  await tab.shows(form, "2 models found");
  await tab.screenshot("cursor-settings");
  await tab.press("Escape");

  await tab.click(id("model-picker"));
  await tab.shows("[role=menu]", /Cursor Cloud Agents.*Composer 2/is);
  await tab.screenshot("cursor-dropdown");
  await tab.click(id("model-option", `[data-model="${MODEL}"]`));
  await tab.shows(id("edit-approval"), "Works remotely, does not ask");
  await tab.shows("main", "starts remotely, from what you have pushed");
  await tab.screenshot("cursor-blank");

  await tab.turn(SCRIPT);
  await tab.shows("main", "It does not see your uncommitted changes to 1 file.");
  await tab.press("Control+d");
  await tab.shows(id("remote-branch"), "origin/cursor/work-");
  await tab.shows(id("changes-summary"), "2 files");
  await tab.shows(".panel", "new");
  await tab.screenshot("cursor-changes");
  expect((await tab.texts(".panel button:not([hidden])")).join()).not.toMatch(/Revert|Commit…/);

  await tab.turn("write c.txt more");
  await tab.shows(id("changes-summary"), "3 files");
  sh(box, `git update-ref -d refs/heads/${(await thread.state()).remoteBranch.name}`, cursor.repository);
  await tab.click('role=button[name="Fetch again"]');
  await tab.shows(".panel", /could not be fetched from origin.*3 files/s);
  await tab.screenshot("cursor-unfetched");
});

test("a phone is told too that the agent works remotely", async () => {
  const { core, thread } = await cloudThread();
  await thread.turn(SCRIPT);
  await thread.open();
  const tab = await Tab.open(core, PHONE);
  await tab.appears(id("edit-approval", '[title^="Works remotely"]'));
  await tab.screenshot("cursor-phone");
});
