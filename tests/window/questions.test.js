import { expect, test } from "vitest";
import { id, Key, openOnMock } from "../support/window.js";

const ALLOW = id("decision-option", "[data-kind=allow_once]");
const REJECT = id("decision-option", "[data-kind=reject_once]");

/** The options that the mock was given, in order. */
const answers = (box) =>
  box
    .frames()
    .filter(({ from, message }) => from === "client" && message.result?.outcome)
    .map(({ message }) => message.result.outcome.optionId ?? message.result.outcome.outcome);

const placeOf = (window, selector) =>
  window.run((selector) => {
    const { left, bottom } = document.querySelector(selector).getBoundingClientRect();
    return [Math.round(left), Math.round(bottom)];
  }, selector);

const isInSight = (window, selector) =>
  window.run((selector) => {
    const element = document.querySelector(selector);
    const { left, top, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  }, selector);

/** Reads the question to its end, and goes back to its top. */
async function readThrough(window) {
  await window.readOn();
  await window.run(() => document.querySelector("[data-testid=request]").scrollTo({ top: 0 }));
}

/** Presses Alt+Y, and again in the very moment that the page shows `text`. */
const doubledAllow = (window, text) =>
  window.browser.executeAsync((text, done) => {
    const press = () => dispatchEvent(new KeyboardEvent("keydown", { key: "y", altKey: true }));
    const changes = new MutationObserver(() => {
      if (!document.querySelector("[data-testid=request]")?.textContent.includes(text)) return;
      changes.disconnect();
      press();
      done();
    });
    changes.observe(document.body, { subtree: true, childList: true });
    press();
  }, text);

test("a question holds its command, though the call is far above, and its buttons keep their places", async () => {
  const { box, window } = await openOnMock({
    turns: {
      go: async ({ tool, ask, ws }) => {
        const rawInput = { command: "sed -i s/a/b/ x; git mv x y", description: "Rename x", cwd: `${ws}/app`, nice: 5 };
        tool({ toolCallId: "far", kind: "execute", rawInput });
        for (let n = 0; n < 300; n++) tool({ toolCallId: `${n}`, title: `Call ${n}`, status: "completed" });
        await ask({ toolCallId: "far" });
        await ask({ kind: "execute", rawInput: { command: "ls" } }, [
          { optionId: "all", name: "Yes, and don't ask again for commands that start with `ls`", kind: "allow_always" },
          { optionId: "no", name: "No, and tell the agent what to do differently", kind: "reject_once" },
          { optionId: "yes", name: "Yes, proceed", kind: "allow_once" },
        ]);
      },
    },
  });
  await window.send("go");
  await window.appears(id("decision"));
  await window.browser.refresh();
  await window.answerable();
  await window.shows(id("request"), /git mv x y\s+The agent says: Rename x\s+nice\s+5\s*$/);
  await window.shows(id("decision"), /It runs in \S+\/project\/app/);
  await window.screenshot("question-command");
  const places = [await placeOf(window, ALLOW), await placeOf(window, REJECT)];
  await window.decide("allow_once");
  await window.shows(id("folder"), /\/project$/);
  await window.answerable();
  expect([await placeOf(window, ALLOW), await placeOf(window, REJECT)]).toEqual(places);
  await window.screenshot("question-options");
  await window.decide("allow_once");
  await window.idle();
  expect(answers(box)).toEqual(["y", "yes"]);
  await window.shows(id("answer"), "Yes, proceed");
});

test("several questions are stepped through, and a doubled key answers only the one that was seen", async () => {
  const { box, window } = await openOnMock({
    turns: {
      go: async ({ ask, say }) => {
        const run = (name) => ask({ toolCallId: name, kind: "execute", rawInput: { command: `make ${name}` } });
        say((await Promise.all(["one", "two", "three"].map(run))).join());
      },
    },
  });
  await window.send("go");
  await window.shows(id("decision"), /1 of 3.*make one/s);
  await window.keys([Key.Alt, Key.PageUp]);
  await window.shows(id("decision"), /3 of 3.*make three/s);
  await window.click("aria/Previous question");
  await window.shows(id("decision"), /2 of 3.*make two/s);
  await window.answerable();
  await doubledAllow(window, "make one");
  await window.answerable();
  expect(answers(box)).toEqual(["y"]);
  await window.decide("reject_once");
  await window.shows(id("request"), "make three");
  await window.decide("allow_always");
  await window.shows("[data-kind=agent]", "n,y,a");
  await window.lacks(id("toast"));
});

test("a covered question is uncovered by its key, not answered, and fits a small window", async () => {
  const { box, window } = await openOnMock({
    turns: { go: ({ write, ws }) => write(`${ws}/notes.txt`, "A new line\n".repeat(40)) },
  });
  await window.send("go");
  await readThrough(window);
  await window.keys([Key.Ctrl, "d"]);
  await window.click("aria/Fill the window");
  expect(await isInSight(window, id("covered-question"))).toBe(true);
  await window.screenshot("question-covered");
  await window.keys([Key.Alt, "y"]);
  await window.lacks(id("panel"));
  await window.answerable();
  expect(box.read("notes.txt")).toBe(null);

  await window.resize(700, 480);
  for (const part of [ALLOW, `${id("request")} .diff-line.added`, id("more-below")]) {
    await expect.poll(() => isInSight(window, part), { message: part }).toBe(true);
  }
  await window.screenshot("question-small");
  await window.keys([Key.Alt, "y"]);
  await expect.poll(() => box.read("notes.txt")).toContain("A new line");
});

test("a command that is longer than its box can be rejected at once, but allowed only from its end", async () => {
  const { box, window } = await openOnMock({
    turns: { go: ({ ask }) => ask({ kind: "execute", rawInput: { command: `ls${"\n".repeat(80)}rm -r build` } }) },
  });
  await window.send("go");
  await window.shows(id("long-command"), "81 lines");
  await window.appears(`${REJECT}:enabled`);
  await window.appears(`${ALLOW}:disabled`);
  while ((await window.texts(id("long-command"))).length > 0) {
    await window.keys([Key.Alt, "y"]);
    await window.browser.executeAsync((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  }
  await window.answerable();
  expect(answers(box)).toEqual([]);
  await window.keys([Key.Alt, "y"]);
  await expect.poll(() => answers(box)).toEqual(["y"]);
});

test("a plan to approve is Markdown, once, and its card then shows the answer", async () => {
  const { window } = await openOnMock({
    turns: {
      go: async ({ ask, update }) => {
        const plan = "## Split the cart\n\n1. Move `total` to **pricing.js**\n2. Run the tests";
        const content = [{ type: "content", content: { type: "text", text: plan } }];
        await ask({ kind: "switch_mode", title: "Ready to code?", rawInput: { plan }, content }, [
          { optionId: "auto", name: "Yes, and accept edits", kind: "allow_always" },
          { optionId: "each", name: "Yes, and approve each edit", kind: "allow_once" },
          { optionId: "plan", name: "No, keep planning", kind: "reject_once" },
        ]);
        update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
      },
    },
  });
  await window.send("go");
  await window.shows(`${id("request")} h2`, "Split the cart");
  expect((await window.texts("main"))[0].match(/Split the cart/g)).toHaveLength(1);
  await window.shows(id("option-names"), "Allow answers “Yes, and approve each edit”");
  await window.readOn();
  await window.screenshot("question-plan");
  await window.decide("allow_once");
  await window.shows("[data-kind=tool]", /Ready to code\?\s+Yes, and approve each edit/);
});

test("through a run of edits, each question shows its own diff and the transcript keeps following", async () => {
  const { box, window } = await openOnMock({
    turns: {
      go: async ({ write, read, say, ws }) => {
        for (let n = 0; n < 9; n++) {
          const { content } = (await read(`${ws}/${n}.txt`)).result;
          await write(`${ws}/${n}.txt`, content.replace(/^line (5|25|45)$/gm, `file ${n} changed`));
        }
        say("All done.");
      },
    },
  });
  for (let n = 0; n < 9; n++) box.write(`${n}.txt`, Array.from({ length: 50 }, (_, at) => `line ${at}\n`).join(""));
  await window.send("go");
  await window.run(() => document.querySelector("[data-testid=transcript]").focus());
  for (let n = 0; n < 9; n++) {
    await window.shows(id("decision"), new RegExp(`Wants to change ${n}.txt.*file ${n} changed`, "s"));
    await window.appears(id("more-to-read"));
    if (n === 2) await window.screenshot("question-edit");
    await window.readOn();
    expect(await window.texts(id("jump-to-latest"))).toEqual([]);
    await window.keys([Key.Alt, "y"]);
  }
  await window.idle();
  await expect.poll(() => isInSight(window, id("review"))).toBe(true);
  await window.lacks(id("jump-to-latest"));
  await window.lacks(id("diff"));
  await window.screenshot("edits-answered");
});

test("an edit can be allowed only once its last hunk has been shown, also in a diff that scrolls by itself", async () => {
  const { box, window } = await openOnMock({
    turns: {
      go: async ({ read, write, ws }) =>
        write(`${ws}/a`, (await read(`${ws}/a`)).result.content.replace(/0 old$/gm, "0 new")),
    },
  });
  box.write("a", Array.from({ length: 160 }, (_, at) => `line ${at} old\n`).join(""));
  await window.send("go");
  await window.appears(`${id("request")} .diff-scroller`);
  await window.appears(`${REJECT}:enabled`);
  await window.appears(`${ALLOW}:disabled`);
  while ((await window.texts(id("more-to-read"))).length > 0) {
    await window.keys([Key.Alt, "y"]);
    await window.browser.executeAsync((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  }
  await window.shows(id("request"), "line 150 new");
  expect(box.read("a")).not.toContain("new");
  await window.decide("allow_once");
  await expect.poll(() => box.read("a")).toContain("line 150 new");
});

test("in a small window a question keeps its buttons beside a queue and a long draft, and the controls keep one row", async () => {
  const modes = { currentModeId: "ask", availableModes: [{ id: "ask", name: "Ask before every single edit" }] };
  const models = {
    currentModelId: "m",
    availableModels: [{ modelId: "m", name: "The recommended model (1M context)" }],
  };
  const { window } = await openOnMock({
    session: { modes, models },
    turns: { go: ({ write, ws }) => write(`${ws}/notes.txt`, "A new line\n".repeat(40)) },
  });
  await window.send("go");
  await readThrough(window);
  await window.keys([Key.Ctrl, "d"]);
  await window.appears(id("panel"));
  const rows = () =>
    new Set([...document.querySelectorAll(".composer-options > *")].map((each) => each.offsetTop)).size;
  expect(await window.run(rows)).toBe(1);
  await window.screenshot("question-beside-panel");
  await window.keys([Key.Ctrl, "d"]);

  for (const text of ["one", "two", "three"]) await window.send(text);
  await window.run(() => document.execCommand("insertText", false, "A long draft that goes on. ".repeat(20)));
  await window.resize(700, 480);
  await window.screenshot("question-crowded");
  for (const part of [ALLOW, REJECT, `${id("request")} .diff-line.added`, id("send")]) {
    await expect.poll(() => isInSight(window, part), { message: part }).toBe(true);
  }
});
