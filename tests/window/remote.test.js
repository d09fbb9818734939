import { expect, test } from "vitest";
import { addRemote, serve, Wire } from "../remote/network.js";
import { Sandbox } from "../support/sandbox.js";
import { id, Window } from "../support/window.js";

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
