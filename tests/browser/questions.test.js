import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";

const ALLOW = id("decision-option", "[data-kind=allow_once]");
const REJECT = id("decision-option", "[data-kind=reject_once]");

const turns = {
  short: ({ write, ws }) => write(`${ws}/a`, `${"echo\n".repeat(60)}the last line\n`),
  huge: ({ write, ws }) => write(`${ws}/b`, `${"echo\n".repeat(5000)}the last line\n`),
  wide: ({ write, ws }) => write(`${ws}/c`, `echo${" and so on".repeat(380)} the last line\n`),
  plan: ({ ask }) => ask({ kind: "switch_mode", rawInput: { plan: `${"A step.\n\n".repeat(200)}the last line` } }),
};

test("a new file, one long line or a plan can be allowed only once its end has been shown, and a key goes there", async () => {
  const { tab } = await openOnMock({ turns });
  for (const turn of Object.keys(turns)) {
    if (turn === "wide") await tab.page.setViewportSize({ width: 700, height: 600 });
    await tab.send(turn);
    await tab.appears(id("more-to-read"));
    await tab.appears(`${REJECT}:enabled`);
    expect(await tab.texts(`${ALLOW}:enabled`), turn).toEqual([]);
    if (turn === "huge") {
      await tab.press("Alt+y");
      await tab.screenshot("question-tall");
      await tab.page.locator(id("request")).press("End");
    } else {
      await tab.press("Alt+End");
    }
    await tab.answerable();
    await tab.shows(id("request"), "the last line");
    await tab.press("Alt+y");
    await tab.idle();
  }
});

test("eight questions at once each get their own answer", async () => {
  const go = async ({ ask, say }) => {
    const run = (n) => ask({ toolCallId: n, kind: "execute", rawInput: { command: `make ${n}` } });
    say((await Promise.all([..."12345678"].map(run))).join(""));
  };
  const { tab } = await openOnMock({ turns: { go } });
  await tab.send("go");
  await tab.shows(id("decision"), "1 of 8");
  for (const [at, answer] of [..."ynyynnny"].entries()) {
    await tab.shows(id("request"), `make ${at + 1}`);
    await tab.answerable();
    await tab.press(`Alt+${answer}`);
  }
  await tab.shows("[data-kind=agent]", "ynyynnny");
});

test("a call that is pending behind a question does not show as running", async () => {
  const go = async ({ tool, ask, signal }) => {
    tool({ toolCallId: "next", kind: "read", title: "Read b", status: "pending" });
    await ask({ kind: "execute", rawInput: { command: "make" } });
    await signal("end");
  };
  const { box, tab } = await openOnMock({ turns: { go } });
  await tab.send("go");
  await tab.appears(id("decision"));
  await tab.shows("main", "Pending");
  await tab.lacks("main .spin");
  await tab.click("role=button[name=/^Allow/]");
  await tab.appears('[aria-label="Running"]');
  box.signal("end");
});

test("Enter in the reason rejects, and leaves the draft as it is", async () => {
  const go = ({ ask }) => ask({ title: "Fetch a page", kind: "fetch" });
  const { tab } = await openOnMock({ turns: { go } });
  await tab.send("go");
  await tab.answerable();
  await tab.type(id("composer"), "my draft");
  await tab.type(id("reject-reason"), "Not now");
  await tab.press("Enter");
  await tab.shows("[data-kind=agent]", "You said: Not now");
  expect(await tab.value(id("composer"))).toBe("my draft");
});
