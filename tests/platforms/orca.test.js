// A turn as Orca speaks it. Its log has each utterance, though there is no loudspeaker.

import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { DESKTOP, Window } from "../support/window.js";

const go = async ({ say, sleep, write, ws }) => {
  for (let piece = 0; piece < 30; piece++) {
    say(`Piece${piece} of the reply. `);
    await sleep(50);
  }
  await write(`${ws}/notes.txt`, "new\n");
  say("All done.");
};

test("Orca announces the start, the question and the end, and does not read the stream", async () => {
  const box = new Sandbox().mock({ turns: { go } });
  box.env.NO_AT_BRIDGE = "0";
  // A terminal makes it write each line of its log at once.
  const orca = box.spawn("script", ["-qfc", "orca --debug-file /dev/tty", "/dev/null"], {
    env: { ...DESKTOP, ...box.env },
  });
  let log = "";
  orca.stdout.setEncoding("utf8").on("data", (piece) => (log += piece));
  box.stops.push(() => {
    for (const { pid, command } of box.processes()) if (command.includes("orca")) process.kill(pid, "SIGKILL");
  });
  const spoken = () => log.match(/(?<=SPEECH OUTPUT: ').*?(?='\s*(voice|\{|None|$))/gm)?.join("\n") ?? "";
  const press = (...keys) => execFileSync("xdotool", keys);
  await expect.poll(spoken).toContain("Screen reader on");

  const window = await Window.open(box);
  press("search", "--onlyvisible", "--name", "^Tiller$", "windowfocus");
  await window.pick("acp:mock");
  await window.send("go");
  await expect.poll(spoken).toContain("The agent is working");
  await expect.poll(spoken).toContain("Waiting for you. Wants to create notes.txt");
  await window.decide("allow_once");
  await expect.poll(spoken).toContain("The turn has ended");
  expect(spoken()).not.toContain("Piece");
  expect(box.read("notes.txt")).toBe("new\n");
});
