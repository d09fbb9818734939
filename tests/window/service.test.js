// The window as one client of the service, here or on another machine.

import { expect, test } from "vitest";
import { reachOverSsh } from "../remote/sshd.js";
import { ASKING } from "../support/asking.js";
import { commitFiles } from "../support/git.js";
import { COUNTING, killAtRandom } from "../support/kills.js";
import { Sandbox } from "../support/sandbox.js";
import { id, Key, openOnMock, Window } from "../support/window.js";

const turns = {
  later: async ({ say, signal, ask }) => {
    say("Looking.");
    await signal("ask");
    say(` ${await ask({ kind: "execute", title: "make", rawInput: { command: "make" } })}`);
  },
  wait: ASKING.turns.wait,
};

/** The page is gone before WebDriver hears of the click. */
async function quitWith(window, words) {
  const click = (words) =>
    [...document.querySelectorAll("[role=dialog] button")].find((it) => it.innerText === words).click();
  await window.run(`setTimeout(${click}, 100, arguments[0])`, words);
  await expect.poll(() => window.process()).toBeUndefined();
  window.killed = true;
}

test("a turn goes on when the window closes, notifies, and is there on reopening; stopping can be remembered", async () => {
  let { box, window } = await openOnMock({ turns });
  let bus = "";
  const env = { ...box.env, DBUS_SESSION_BUS_ADDRESS: process.env.DBUS_SESSION_BUS_ADDRESS };
  box
    .spawn("dbus-monitor", ["--session", "interface=org.freedesktop.Notifications"], { env })
    .stdout.on("data", (piece) => (bus += piece));
  await window.send("later");
  await window.shows("[data-kind=agent]", "Looking.");
  await window.keys([Key.Ctrl, "q"]);
  await window.shows("[role=dialog]", "1 turn running");
  await quitWith(window, "Keep working");
  box.signal("ask");
  await expect.poll(() => bus).toMatch(/member=Notify.*"later".*Wants to run/s);

  window = await Window.open(box, []);
  await window.decide("allow_once");
  await window.shows("[data-kind=agent]", "y");
  await window.idle();
  await window.send("wait");
  await window.shows("[data-kind=agent]", "first");
  await window.keys([Key.Ctrl, "q"]);
  await window.click("[role=dialog] [type=checkbox]");
  await quitWith(window, "Stop and quit");
  await expect.poll(() => box.service()).toBeUndefined();
  expect(box.agentProcesses()).toEqual([]);

  window = await Window.open(box, []);
  await window.shows("[data-kind=notice]", "interrupted");
  await window.keys([Key.Ctrl, ","]);
  await window.click(id("settings-tab", "[data-page=general]"));
  expect(await window.value("[name=onClose]")).toBe("stop");
  await window.click(id("settings-tab", "[data-page=devices]"));
  await window.click("summary");
  await window.type("[name=listen]", "0");
  await window.press("Enter");
  await window.shows(id("pairing-link"), "#pair=");
  await window.screenshot("devices");
});

test("a service that was stopped stays stopped until the user starts it, and the draft is kept", async () => {
  const { box, window } = await openOnMock();
  await window.turn("hello");
  await box.tiller(["service", "stop"]);
  await window.shows(id("connection"), "was stopped");
  await window.type(id("composer"), "meanwhile");
  await window.screenshot("service-stopped");
  expect(box.service()).toBeUndefined();
  await window.click("button=Start it");
  await window.lacks(id("connection"));
  await window.click(id("send"));
  await window.shows("[data-kind=agent]", /You said: hello.*You said: meanwhile/s);
});

test("kills of the window and the service lose nothing that was shown, and leave no process", async () => {
  const { box, window } = await openOnMock(COUNTING);
  await killAtRandom("window", box, window, {
    async replace(window) {
      window.kill();
      await expect.poll(() => window.process()).toBeUndefined();
      return Window.open(box, []);
    },
  });
});

test("with --host it works on another machine's project, through a dropped link", async () => {
  const far = new Sandbox().mock(ASKING);
  commitFiles(far, { "a.txt": "old\n" });
  const near = new Sandbox();
  const wire = await reachOverSsh(near, far);
  const window = await Window.open(near, ["--host", "desk", far.ws]);
  await window.shows("nav", "on desk");
  await window.pick("acp:mock");
  await window.send("wait");
  await window.shows("[data-kind=agent]", "first");
  wire.cut();
  await window.shows(id("connection"), "Connecting again");
  await window.screenshot("host-dropped");
  far.signal("go");
  wire.mend();
  await window.shows("[data-kind=agent]", "first second");
  await window.idle();

  await window.send("edit");
  await window.decide("allow_once");
  await window.idle();
  await window.click(id("changes"));
  await window.shows(`${id("panel")} .diff-line.added`, "new");
  await window.lacks("[aria-label*=editor]");
  await window.keys([Key.Ctrl, "o"]);
  await window.shows(id("folder"), "tiller");
  expect([far.read("a.txt"), near.service()]).toEqual(["new\n", undefined]);
});
