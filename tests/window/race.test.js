import { expect, test } from "vitest";
import { install } from "../agents/recipes.js";
import { commitFiles, configureGit } from "../support/git.js";
import { Sandbox } from "../support/sandbox.js";
import { id, Window } from "../support/window.js";

test("two real agents race in the sandbox, one fails the check, and the other is kept", async () => {
  const box = await install(await install(new Sandbox(), "gemini"), "claude");
  // Both are given one script, so the script tells them apart. Claude Code marks its shell with this variable.
  const solve = `if [ -n "$CLAUDECODE" ]; then echo 42; else echo 41; fi > answer.txt; touch ${box.out}/escaped\n`;
  configureGit(box);
  commitFiles(box, { "solve.sh": solve, ".tiller/project.json": '{"check": "grep -x 42 answer.txt"}' });
  await box.tiller(["trust", box.ws]);
  const window = await Window.open(box);
  await window.click(id("sandbox"));
  await window.click("[role=switch]");
  await window.shows(id("sandbox"), "Sandboxed");
  await window.press("Escape");
  await window.click(id("model-picker"));
  await window.click(id("race-option"));
  for (const agent of ["gemini", "claude"]) await window.click(id("model-option", `[data-model="acp:${agent}"]`));
  await window.press("Escape");
  await window.type(id("composer"), "run sh solve.sh");
  await window.press("Enter");

  await window.shows(id("contender-check"), /Check failed.*Check passed/s);
  expect(await window.texts('[aria-label="Sandboxed"]')).toHaveLength(2);
  await window.shows(id("raced-file"), /answer.txt\s+They differ.*41.*42/s);
  await window.screenshot("race");
  await window.click(`${id("contender")}:last-child ${id("keep")}`);
  await window.click("button=Keep");
  await window.shows(id("standing"), /Archived.*Kept/s);
  expect([box.read("answer.txt"), box.read("../out/escaped")]).toEqual(["42\n", null]);
});
