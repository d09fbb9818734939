import { expect, test } from "vitest";
import { addRemote, serve, Wire } from "../remote/network.js";
import { Sandbox } from "../support/sandbox.js";
import { id, Key, Window } from "../support/window.js";

test("a remote agent's link is shown as it drops and comes back, and the cut turn is retried", async () => {
  const work = async ({ say, signal }) => {
    say("Looking at the build");
    await signal("go");
  };
  const box = new Sandbox().mock({ turns: { work } });
  const wire = await Wire.to(box, (await serve(box)).port);
  const window = await Window.open(addRemote(box, `ws://127.0.0.1:${wire.port}`, { cwd: "/srv/repo" }));
  await window.pick("acp:far");
  await window.shows(id("remote-status"), /Works in \/srv\/repo on 127.*Changes there have no checkpoints/);
  await window.send("work");
  await window.shows("[data-kind=agent]", "Looking at the build");
  await window.appears(id("remote-status", "[data-status=connected]"));

  wire.cut();
  await window.shows(id("remote-trouble"), /cannot be reached.*Next try in/s);
  await window.shows(id("transcript"), "This turn was interrupted");
  await window.screenshot("remote-reconnecting");
  wire.mend();
  await window.run(() => document.querySelector("[data-testid=remote-trouble] button")?.click());
  await window.appears(id("remote-status", "[data-status=connected]"));
  await window.lacks(id("remote-trouble"));
  box.signal("go");
  await window.click(id("retry"));
  await expect.poll(() => box.prompts()).toEqual([["work"], ["work"]]);
});

test("the log is searched, opened and filtered, and restarts the agent", async () => {
  const complain = ({ say }) => {
    console.error(
      "warning: the cache at <b>/var/cache/agent</b> is stale, and the key sk-0123456789abcdefghij expires soon",
    );
    for (let count = 0; count < 80; count++) say(`word${count} `);
  };
  const box = new Sandbox().mock({ turns: { complain } });
  const window = await Window.open(box);
  await window.pick("acp:mock");
  await window.turn("complain");
  await window.keys([Key.Ctrl, Key.Shift, "l"]);
  await window.shows(id("log-line"), "end_turn");
  await window.screenshot("log");

  await window.type("[aria-label='Search the log']", "SESSION/NEW");
  // One asked for its options before the first prompt.
  await expect.poll(() => window.texts(id("log-line"))).toHaveLength(2);
  await window.click(`${id("log-line")} button`);
  await window.shows(".log-message", /"mcpServers": \[\]/);
  await window.screenshot("log-search");
  await window.type("[aria-label='Search the log']", Key.Backspace.repeat(11));

  await window.click("button=Output");
  await window.shows(id("log-line"), "<b>/var/cache/agent</b> is stale, and the key sk-[redacted] expires");
  await window.lacks(id("log-line", "[data-source=sent]"));
  const endings = async () => (await window.texts(id("log-line"))).filter((line) => line.includes("ended by Tiller"));
  await expect.poll(endings).toHaveLength(1);
  await window.click("[aria-label='Copy 4 lines']");
  await window.appears("[aria-label=Copied]");
  await window.click(`${id("log-panel")} [aria-label='Restart agent']`);
  await expect.poll(endings).toHaveLength(2);
  await window.screenshot("log-output");
});
