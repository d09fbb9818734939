// What the page makes of steering, subagents, forks, added folders and usage.

import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";
import { commitFiles, configureGit } from "../support/git.js";

test("Enter steers, Alt+Enter queues, and a queued message can be sent in", async () => {
  const { box, tab } = await openOnMock({
    turns: {
      "Rename the helpers": ({ say, signal }) => {
        say("I'll start with `utils.js`.");
        return signal("end");
      },
    },
    methods: { "_session/steering": () => ({ outcome: "injected" }) },
  });
  await tab.send("Rename the helpers");
  await tab.shows(id("transcript"), "I'll start");
  await tab.send("No, keep the old names");
  await tab.appears(id("steered"));
  for (const text of ["Then run the tests", "And mind the tabs"]) {
    await tab.type(id("composer"), text);
    await tab.press("Alt+Enter");
  }
  await tab.shows(".queue", "2 queued");
  await tab.type(id("composer"), "One more thing");
  await tab.screenshot("steering");
  await tab.page.locator(id("queue-steer")).last().click();
  await tab.shows(".queue", "1 queued");
  box.signal("end");
  await expect.poll(() => box.prompts()).toEqual([["Rename the helpers"], ["Then run the tests"]]);
  expect(box.sent("_session/steering").map(({ prompt }) => prompt[0].text)).toEqual([
    "No, keep the old names",
    "And mind the tabs",
  ]);
});

test("a subagent is one folded row, and its question names it and leads to its call", async () => {
  const { tab } = await openOnMock({
    turns: {
      go: async ({ subagent, say, ws }) => {
        say("Two subagents will look into it.");
        const [a, b] = [subagent("a", "Find the callers"), subagent("b", "Check the tests")];
        const content = [{ type: "text", text: "Run the tests and say which fail." }];
        b.update({ sessionUpdate: "session_message", messageId: "m", content, recipientSessionId: "b" });
        for (const name of ["a", "b", "c"]) {
          const locations = [{ path: `${ws}/${name}.js` }];
          for (const each of [a, b]) each.tool({ toolCallId: name, kind: "read", locations, status: "completed" });
        }
        a.say("There are three callers.");
        a.end();
        await b.ask({ kind: "execute", rawInput: { command: "npm test" } });
      },
    },
  });
  await tab.send("go");
  await tab.shows(id("asker"), "Check the tests");
  await tab.shows(id("transcript"), "Waiting for you");
  expect(await tab.texts(".tool")).toEqual([]);
  await tab.screenshot("subagents-folded");
  await tab.click(".decision-title");
  await expect.poll(async () => (await tab.texts(`${id("subagent")} .tool`)).length).toBe(4);
  await tab.click(`${id("subagent")} > button`);
  await tab.shows(id("aside"), "There are three callers.");
  await tab.screenshot("subagents");
});

test("the fork's dialog says what the agent will remember, and opens the fork in its worktree", async () => {
  const { tab } = await openOnMock({}, async ({ box, thread }) => {
    configureGit(box);
    commitFiles(box, { a: "a\n" });
    await thread.turn("hello");
  });
  await tab.click(id("thread-menu"));
  await tab.click('role=menuitem[name="Fork…"]');
  await tab.shows("[role=dialog]", "only a digest");
  await tab.click("role=checkbox");
  await tab.screenshot("fork");
  await tab.click('role=button[name="Fork"]');
  await tab.shows("h1", "hello (fork)");
  await tab.appears(id("worktree"));
});

test("an added folder shows in the header, and its changes are reviewed with the project's", async () => {
  const turns = {
    go: async ({ write, ws }) => {
      await write(`${ws}/app.js`, "use(helper);\n");
      await write(`${ws}/../lib/src/helper.js`, "export const helper = 2;\n");
    },
  };
  const { box, tab } = await openOnMock({ turns, settings: { writePolicy: "direct" } }, async ({ box, thread }) => {
    box.write("../lib/src/helper.js", "export const helper = 1;\n");
    await thread.call("thread_add_folder", { path: box.path("../lib") });
    await thread.turn("go");
  });
  await tab.shows(id("transcript"), "in lib");
  await tab.click(id("changes"));
  await tab.shows("body", "export const helper = 2;");
  await tab.click(id("added-folders"));
  await tab.screenshot("added-folders");
  await tab.click("role=menuitem[name=/Remove lib/]");
  await expect.poll(async () => (await box.json(["threads"]))[0].addedFolders).toEqual([]);
});

test("a limit says when it resets and offers to go on then; the usage shows the costs", async () => {
  const work = ({ update }) => {
    const limit = { status: "rejected", rateLimitType: "five_hour", resetsAt: Math.floor(Date.now() / 1000) + 3600 };
    const cost = { amount: 1.25, currency: "USD" };
    update({ sessionUpdate: "usage_update", used: 42000, size: 200000, cost, _meta: { "_claude/rateLimit": limit } });
    throw { message: "You've hit your limit" };
  };
  const { tab } = await openOnMock({ turns: { work } }, async ({ core, thread }) => {
    await thread.turn("work");
    await (await core.newThread()).turn("work");
  });
  await tab.shows(id("limit"), "5-hour limit is reached. It resets at");
  await tab.appears(id("hand-over"));
  await tab.click(id("usage"));
  expect(await tab.texts(`${id("usage-details")} dd`)).toEqual([
    "42,000 of 200,000 tokens",
    expect.stringContaining("Reached · resets"),
    "1.25 USD",
    "2.50 USD",
    "2.50 USD",
  ]);
  await tab.screenshot("limit");
  await tab.click(id("wait-for-limit"));
  await tab.shows(id("limit"), "The turn goes on at");
  await tab.click(id("stop-waiting"));
  await tab.appears(id("wait-for-limit"));
});
