import { expect, test } from "vitest";
import { Wire } from "../remote/network.js";
import { ASKING, detach } from "../support/asking.js";
import { id, openOnMock, PHONE, Tab } from "../support/browser.js";
import { start } from "../support/core.js";

const tap = (tab, selector) => tab.page.locator(selector).first().tap();

/** Nothing sticks out sideways, and a finger can hit every button. */
async function expectFit(tab, name) {
  await tab.screenshot(`phone-${name}`);
  const misfits = await tab.run(() =>
    [...document.querySelectorAll("button, input, textarea")].flatMap((each) => {
      const { left, right, height } = each.getBoundingClientRect();
      const isButton = each.matches(".button, .icon-button");
      const fits = height === 0 || (left >= 0 && right <= innerWidth && (!isButton || height >= 36));
      return fits ? [] : [each.outerHTML.slice(0, 120)];
    }),
  );
  expect([await tab.run(() => innerWidth), misfits]).toEqual([390, []]);
}

test("on a phone one sees what waits, reads a diff, approves, rejects with a reason, replies and starts a thread", async () => {
  const { box, tab } = await openOnMock(
    ASKING,
    async ({ box, thread }) => {
      await thread.turn("An earlier thread");
      const waiting = await detach(box.write("a.txt", "old\n"), "edit");
      await expect.poll(() => box.json(["questions", waiting])).toHaveLength(1);
    },
    PHONE,
  );
  await tab.shows("nav", "1 waiting");
  expect(await tab.page.title()).toBe("(1) Tiller");
  await expectFit(tab, "list");
  await tap(tab, `${id("thread-item", "[data-activity=waiting]")} button`);
  await tab.shows(`${id("decision")} .diff-line.added`, "new");
  await tab.answerable();
  await tab.lacks("textarea:focus");
  await expectFit(tab, "question");
  await tap(tab, id("decision-option", "[data-kind=allow_once]"));
  await tab.shows("[data-kind=agent]", "Wrote it.");
  await tab.idle();
  await tap(tab, id("changes"));
  await tab.shows(`${id("panel")} .diff-line.removed`, "old");
  await expectFit(tab, "changes");
  await tap(tab, "[aria-label='Close the panel']");

  await tab.type(id("composer"), "run");
  await tap(tab, id("send"));
  await tab.answerable();
  await tab.type(id("reject-reason"), "Not now");
  await tap(tab, id("decision-option", "[data-kind=reject_once]"));
  await tab.shows("[data-kind=agent]", "You said: Not now");
  await expectFit(tab, "thread");

  await tap(tab, id("back"));
  await tap(tab, id("new-thread"));
  await tab.shows("h1", "New thread");
  await expectFit(tab, "new");
  await tab.type(id("composer"), "Two\nlines");
  await tap(tab, id("send"));
  await tab.shows("[data-kind=agent]", /You said: Two\s+lines/);
  expect(box.read("a.txt")).toBe("new\n");
  await tap(tab, id("back"));
  await tap(tab, "[aria-label=Settings]");
  await tab.appears(id("settings-page"));
  await tab.screenshot("phone-settings");
});

test("it can be installed, and says so while Tiller cannot be reached", async () => {
  const { box, tab } = await openOnMock({}, undefined, PHONE);
  await tab.run(() => navigator.serviceWorker.ready.then(() => {}));
  const devtools = await tab.context.newCDPSession(tab.page);
  const { errors, data } = await devtools.send("Page.getAppManifest");
  expect([errors, JSON.parse(data).display]).toEqual([[], "standalone"]);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);

  await box.killService();
  await tab.shows(id("connection"), "Connecting again");
  await expectFit(tab, "offline");
  await tab.page.reload();
  await tab.shows("main", "keeps trying");
  await box.tiller(["threads"]);
  await tab.page.waitForSelector(id("composer"));
});

/** A phone behind a proxy that the test can break. */
async function behindWire() {
  const { box, core, thread } = await start(ASKING);
  await thread.turn("hello");
  await thread.open();
  const { port } = new URL((await core.call("web_on", { settings: { listen: "0" } })).link);
  const wire = await Wire.to(box, Number(port));
  await core.call("web_on", { settings: { listen: port, url: `http://127.0.0.1:${wire.port}` } });
  const tab = await Tab.open(core, PHONE);
  const send = async (text) => {
    await tab.type(id("composer"), text);
    await tap(tab, id("send"));
  };
  return { box, thread, wire, tab, send };
}

test("after sleep or a change of network it catches up, and a message goes exactly once", async () => {
  const { box, thread, wire, tab, send } = await behindWire();
  const wake = async () => {
    wire.mend();
    await tab.run(() => dispatchEvent(new Event("online")));
  };
  // The message arrives, and its confirmation does not.
  await tab.type(id("composer"), "wait");
  await expect.poll(async () => (await thread.open()).draft).toBe("wait");
  await expect.poll(() => tab.run(() => Object.values(localStorage))).not.toContain("wait");
  wire.silenceAnswers();
  await tap(tab, id("send"));
  await tab.shows(id("sending"), "wait");
  await expect.poll(() => thread.texts("agent")).toContain("first ");
  box.signal("go");
  await thread.ended();
  await wake();
  await tab.shows("[data-kind=agent]", "first second");
  await tab.lacks(id("sending"));

  wire.silence();
  await send("unheard");
  await wake();
  await tab.shows("[data-kind=agent]", "You said: unheard");
  expect(box.prompts().flat()).toEqual(["hello", "wait", "unheard"]);
});

test("what was sent or typed with no network is in the composer after the page is dropped", async () => {
  const { box, wire, tab, send } = await behindWire();
  wire.cut();
  await send("never arrived");
  await tab.type(id("composer"), "and more");
  await expect.poll(() => tab.run(() => Object.values(localStorage))).toContain("and more");
  const address = tab.page.url();
  await tab.page.close();
  wire.mend();
  await tab.newPage();
  await tab.page.goto(address);
  await expect.poll(() => tab.value(id("composer"))).toBe("never arrived\n\nand more");
  expect(box.prompts().flat()).toEqual(["hello"]);
});

test("a panel that is first opened with no network fills once the network is back", async () => {
  const { wire, tab } = await behindWire();
  wire.cut();
  await tab.appears(id("connection"));
  await tap(tab, id("changes"));
  wire.mend();
  await tab.run(() => dispatchEvent(new Event("online")));
  await tab.shows(id("panel"), "No changes");
});

test("Back closes the panel and then goes to the list", async () => {
  const { tab } = await openOnMock({}, ({ thread }) => thread.turn("hello"), PHONE);
  await tap(tab, id("changes"));
  await tab.appears(id("panel"));
  await tab.run(() => history.back());
  await tab.lacks(id("panel"));
  await tab.appears(id("composer"));
  await tab.run(() => history.back());
  await tab.shows("h1", "Threads");
});

test("one tap goes to the end of a diff whose lines wrap, and the composer's controls do not overlap", async () => {
  const long = ({ write, ws }) =>
    write(`${ws}/a.txt`, Array.from({ length: 150 }, (_, line) => `${line} ${"word ".repeat(20)}\n`).join(""));
  const { tab } = await openOnMock({ turns: { long } }, ({ thread }) => thread.send("long"), PHONE);
  await tap(tab, "role=button[name=/Go to the end/]");
  await tab.answerable();
  await tab.type(id("composer"), "more");
  await expectFit(tab, "follow-up");
});

test("a Stop that arrives late leaves a later turn alone", async () => {
  const { box, thread, wire, tab, send } = await behindWire();
  await send("wait");
  await tab.shows("[data-kind=agent]", "first");
  wire.cut();
  await tab.appears(id("connection"));
  await tap(tab, id("stop"));
  await thread.call("agent_cancel");
  await thread.ended();
  await thread.send("wait");
  wire.mend();
  await tab.run(() => dispatchEvent(new Event("online")));
  await expect.poll(() => tab.texts("[data-kind=user]")).toHaveLength(3);
  box.signal("go");
  expect(await thread.ended()).toEqual({ type: "ended", stopReason: "end_turn" });
});

test("a thread that is deleted elsewhere says so, with what was being typed", async () => {
  const { tab, thread } = await openOnMock({}, ({ thread }) => thread.turn("hello"), PHONE);
  await tab.type(id("composer"), "half a thought");
  await expect.poll(async () => (await thread.open()).draft).toBe("half a thought");
  await thread.call("thread_delete");
  await tab.shows(id("toast"), "“hello” was deleted elsewhere. You had typed: half a thought");
});
