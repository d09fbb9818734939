import { expect, test } from "vitest";
import { id, Key, openOnMock } from "../support/window.js";

test("routine calls fold into a line and runs of them into a group, a failure stays open, and the plan is pinned", async () => {
  const { box, window } = await openOnMock({
    turns: {
      go: async ({ update, tool, run, say, signal, ws }) => {
        const plan = (...statuses) =>
          update({
            sessionUpdate: "plan",
            entries: ["Read the cart", "Fix the total", "Run the tests"].map((content, at) => ({
              content,
              priority: "high",
              status: statuses[at] ?? "pending",
            })),
          });
        plan("in_progress");
        say("First a look at the code.");
        for (const [at, name] of ["cart", "tax", "needle", "cart"].entries()) {
          tool({ toolCallId: `${at}`, kind: "read", status: "completed", locations: [{ path: `${ws}/${name}.js` }] });
        }
        tool({ toolCallId: "s", kind: "search", status: "completed", rawInput: { pattern: "total" } });
        plan("completed", "in_progress");
        await run("echo all is well");
        await run("echo 2 tests failed; exit 3");
        await run("echo cleaned up");
        await signal("end");
      },
    },
  });
  await window.send("go");
  for (const word of ["well", "failed", "cleaned"]) {
    await window.shows(id("request"), word);
    await window.decide("allow_once");
  }
  await window.shows("[data-kind=tool]", /Run echo cleaned up\s+Allow\s*$/);
  await window.shows(id("run"), /^\s*Read 3 files, searched once, ran 1 command\s*$/);
  await expect
    .poll(async () => (await window.texts(id("screen"))).map((text) => text.trim()))
    .toEqual(["2 tests failed"]);
  await window.shows(id("pinned-plan"), /Fix the total\s+1 of 3 done/);
  await window.shows(id("thread-agent"), "mock");
  await window.screenshot("turn");

  await window.lacks("button[title='Read tax.js']");
  await window.click(id("run"));
  await window.click("button[title='Run echo all is well']");
  await window.shows(id("screen"), "all is well");
  await window.click(`${id("pinned-plan")} button`);
  await window.shows(id("pinned-plan"), "Run the tests");
  await window.screenshot("turn-unfolded");
  await window.click(id("run"));
  await window.lacks("button[title='Read tax.js']");

  box.signal("end");
  await window.idle();
  await window.lacks(id("pinned-plan"));
  await window.keys([Key.Ctrl, "f"]);
  await window.type(`${id("find")} input`, "needle");
  await window.appears("button[title='Read needle.js']");
});

test("a thread of nothing but reads fills the window with groups, and its plan is found again after a reload", async () => {
  const { window } = await openOnMock({
    turns: {
      go: async ({ update, tool, never }) => {
        for (let n = 0; n < 1498; n++) {
          if (n === 1300) update({ sessionUpdate: "plan", entries: [{ content: "Read on", status: "in_progress" }] });
          tool({ toolCallId: `${n}`, kind: "read", status: "completed", locations: [{ path: `${n}.js` }] });
        }
        await never();
      },
    },
  });
  await window.send("go");
  await window.appears('[data-entry-id="1450"]');
  await window.browser.refresh();
  await window.shows(id("pinned-plan"), "Read on");
  await expect.poll(async () => (await window.texts(id("run"))).length).toBeGreaterThan(18);
  await window.lacks(".entry:not([data-kind])");
  await window.lacks(id("jump-to-latest"));
});
