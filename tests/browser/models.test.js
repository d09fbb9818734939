import { expect, test } from "vitest";
import { id, Tab } from "../support/browser.js";
import { Core } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";

test("a model that the dropdown does not list is chosen by its name", async () => {
  const box = new Sandbox().mock();
  // Nothing listens there, so the list cannot be fetched.
  Object.assign(box.env, { OPENAI_API_KEY: "key", OPENAI_BASE_URL: "http://127.0.0.1:1/v1" });
  const core = new Core(box);
  const thread = await core.newThread();
  const tab = await Tab.open(core);
  await tab.click(id("model-picker"));
  await tab.click(id("other-model", "[data-provider=openai]"));
  await tab.type("role=combobox", "my-model");
  await tab.press("ArrowDown", "Enter");
  await tab.lacks("[role=dialog]");
  await tab.shows(id("model-picker"), "my-model");
  expect((await thread.open()).state.summary.model).toBe("openai:my-model");
});
