import { test } from "vitest";
import { id, openOnMock } from "../support/browser.js";

test("a command that outlives Stop stands above the composer until the user ends it", async () => {
  const { tab } = await openOnMock({
    turns: {
      go: ({ tool, childProcess, say, cancelled }) => {
        tool({ kind: "execute", status: "in_progress", rawInput: { command: "sleep 600" } });
        childProcess.spawn("sleep", ["600"], { stdio: "ignore" });
        say("Waiting for it.");
        return cancelled();
      },
    },
  });
  await tab.send("go");
  await tab.shows("[data-kind=agent]", "Waiting for it.");
  await tab.click(id("stop"));
  await tab.shows(id("outliving-command"), /Still running\s+sleep 600/);
  await tab.shows(".tool .status", "Still running");
  await tab.screenshot("outliving-command");
  await tab.click('role=button[name="End command"]');
  await tab.lacks(id("outliving-command"));
  await tab.appears(".tool[data-status=stopped]");
});
