// What a real agent's model gets for an image and for a mentioned file.

import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { PNG } from "../support/png.js";
import { Sandbox } from "../support/sandbox.js";
import { AGENTS, install, modelOf } from "./recipes.js";

test.each(AGENTS)("%s: a mentioned file's text and an image's bytes reach the model together", async (agent) => {
  const box = await install(new Sandbox(), agent);
  box.write("my notes.md", "The word is marmalade.\n");
  const thread = await new Core(box).newThread(modelOf(agent));
  await thread.call("image_attach", { name: "shot.png", data: PNG });
  await thread.send('Look at @"my notes.md"\nslow\n');
  await expect.poll(() => thread.texts("agent")).not.toEqual([]);

  // Copilot names a copy of the file to the model, and keeps that for as long as the turn runs.
  const sent = box.read("../model.jsonl").replace(/\/tmp\/acp-resource-\w+\.txt/g, (copy) => box.read(copy));
  const reached = { file: sent.includes("The word is marmalade."), image: sent.includes(PNG) };
  expect(reached).toEqual({ file: true, image: true });
  await thread.call("agent_cancel");
  await thread.ended();
});
