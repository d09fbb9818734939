import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { id, Key, openOnMock, Window } from "../support/window.js";

const distanceFromEnd = (window) =>
  window.run(() => {
    const list = document.querySelector("[data-testid=transcript]");
    return Math.round(list.scrollHeight - list.scrollTop - list.clientHeight);
  });

test("a newcomer tries the demo: chats, approves an edit from the keyboard, and resumes with the draft", async () => {
  const box = new Sandbox();
  let window = await Window.open(box, []);
  await window.shows("main", "Welcome to Tiller");
  await window.screenshot("welcome");
  await window.click(id("try-demo"));
  await window.click(id("model-picker"));
  await window.shows("[role=menu]", /ACP Agents.*Demo agent \(scripted\).*uv tool install mistral-vibe/s);
  await window.screenshot("model-picker");
  await window.keys(Key.Escape);
  await window.turn("hello");
  await window.send("edit");
  await window.appears(id("diff"));
  await window.readOn();
  await window.screenshot("demo-approval");
  expect(await window.run(() => document.activeElement.id)).toBe("composer");
  await window.keys([Key.Alt, "y"]);
  await window.idle();
  expect(box.read(`${box.data}/sample/greeting.js`)).toContain('name = "world"');

  await window.type(id("composer"), "recall");
  await window.keys([Key.Ctrl, "n"]);
  await window.shows("h1", "New thread");
  await window.click("button[title=hello]");
  await window.shows("h1", "hello");
  await window.crash();
  window = await Window.open(box, []);
  expect(await window.value(id("composer"))).toBe("recall");
  await window.keys(Key.Enter);
  await window.shows("blockquote", "hello");
});

test("finished blocks are drawn once while the open one grows, and nothing from the agent runs or loads", async () => {
  const { box, window } = await openOnMock({
    turns: {
      go: async ({ say, signal }) => {
        await signal("speak");
        say('# Title\n\nVec<T> <img src=x onerror="document.title=1"> ![pic](http://127.0.0.1:1/a.png)\n\n');
        say("```rust\nfn main() {}\n```\n\n[link](http://127.0.0.1:1/page) is **bo");
        await signal("go");
        say("ld**");
      },
    },
  });
  await window.send("go");
  await window.shows(id("turn-status"), "Thinking");
  box.signal("speak");
  await window.shows(".open-block", "is **bo");
  await window.shows(".hljs-keyword", "fn");
  await window.run(() => (document.querySelector(".markdown h1").marked = true));
  box.signal("go");
  await window.shows(".markdown strong", "bold");
  expect(await window.run(() => document.querySelector(".markdown h1").marked)).toBe(true);
  await window.shows(".markdown p", 'Vec<T> <img src=x onerror="document.title=1"> Image: pic');
  await window.lacks(".markdown img");

  await window.click("button=Copy");
  await window.click(id("composer"));
  await window.keys([Key.Ctrl, "v"]);
  await expect.poll(() => window.value(id("composer"))).toBe("fn main() {}");
});

test("a link goes to the system browser, and the app cannot be navigated away", async () => {
  const box = new Sandbox().mock({ turns: { go: ({ say }) => say("[page](http://127.0.0.1:1/page)") } });
  box.write(`${box.out}/xdg-open`, `#!/bin/sh\necho "$1" > ${box.out}/opened\n`, { mode: 0o755 });
  box.env.PATH = `${box.out}:${box.env.PATH}`;
  const window = await Window.open(box);
  await window.pick("acp:mock");
  await window.turn("go");
  await window.run(() => location.assign("http://127.0.0.1:1/other"));
  await window.click("=page");
  await expect.poll(() => box.read("../out/opened")).toBe("http://127.0.0.1:1/page\n");
  await window.shows("[data-kind=agent]", "page");
});

test("messages queue behind a turn, a question survives a reload, and a failure has Retry", async () => {
  const { box, window } = await openOnMock({
    turns: {
      go: async ({ update, tool, ask, ws }) => {
        update({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text: "First look.\n\nThen act." } });
        const content = [{ type: "content", content: { type: "text", text: "fn main() {}" } }];
        tool({
          toolCallId: "r",
          kind: "read",
          status: "completed",
          locations: [{ path: `${ws}/src/main.rs` }],
          content,
        });
        await ask({ kind: "execute", rawInput: { command: "cargo test \u202e# x" } });
      },
      "one\nline\n\ntwo!": ({ memory, say }) => {
        if (memory.failed) return say("Recovered");
        memory.failed = true;
        throw { message: "Quota used up" };
      },
    },
  });
  await window.send("go");
  await window.shows(id("command"), "cargo test ‹U+202E›# x");
  await window.click("button[title='Read src/main.rs']");
  await window.shows(".output", "fn main() {}");
  expect((await window.texts("[data-kind=thought]")).join()).not.toContain("Then act.");
  await window.click("[data-kind=thought] button");
  await window.shows("[data-kind=thought]", "Then act.");

  await window.type(id("composer"), "one");
  await window.keys([Key.Shift, Key.Enter]);
  for (const key of [..."line", Key.Enter]) await window.keys(key);
  for (const text of ["two", "three"]) await window.send(text);
  await window.click(`${id("queue-item")}:last-child [aria-label=Remove]`);
  await window.shows(".queue", "2 queued");
  await window.click(`${id("queue-item")}:last-child [aria-label=Edit]`);
  await window.appears(`${id("queue-item")} textarea:focus`);
  await window.keys("!");
  await window.keys(Key.Enter);
  await window.shows(id("queue-item"), "two!");
  await window.browser.refresh();
  await window.shows(id("decision"), "Wants to run a command");
  await window.screenshot("queue");

  await window.click(id("queue-send"));
  await window.shows("[data-kind=notice]", "Quota used up");
  await window.screenshot("failure");
  await window.click(id("retry"));
  await window.shows("[data-kind=agent]", "Recovered");
  expect(box.prompts()[1]).toEqual(["one\nline\n\ntwo!"]);
});

test("a long thread is virtual and paged, follows its end, and leaves a reader who scrolled up alone", async () => {
  const { box, window } = await openOnMock({
    turns: {
      go: async ({ tool, say, signal, sleep }) => {
        for (let n = 0; n < 2000; n++) tool({ toolCallId: `${n}`, title: `Call ${n}`, status: "completed" });
        await signal("more");
        for (let n = 0; n < 60; n++) await sleep(say(`Paragraph ${n}\n\n`) ?? 10);
      },
    },
  });
  await window.send("go");
  await window.shows("[data-kind=tool]", "Call 1999");
  await window.browser.refresh();
  await window.shows("[data-kind=tool]", "Call 1999");
  await expect.poll(() => distanceFromEnd(window)).toBe(0);
  expect((await window.texts(id("entry"))).length).toBeLessThan(80);

  await window.run(() => document.querySelector("[data-testid=transcript]").scrollTo({ top: 0 }));
  await window.shows("[data-kind=tool]", /Call 0\b/);
  box.signal("more");
  await window.idle();
  await window.shows("[data-kind=tool]", /Call 0\b/);

  await window.click(id("new-thread"));
  await window.shows("h1", "New thread");
  await window.click("button[title=go]");
  await window.shows("[data-kind=tool]", /Call 0\b/);
  await window.click(id("jump-to-latest"));
  await window.shows("[data-kind=agent]", "Paragraph 59");
  await expect.poll(() => distanceFromEnd(window)).toBe(0);
  await window.lacks(id("jump-to-latest"));

  await window.run(() => document.querySelector("[data-testid=transcript]").scrollTo({ top: 0 }));
  await window.appears(id("jump-to-latest"));
  await window.turn("again");
  await expect.poll(() => distanceFromEnd(window)).toBe(0);
});

test("the view follows turns that begin elsewhere, and shows a rewritten plan", async () => {
  const { window } = await openOnMock({
    turns: {
      long: ({ say }) => say("## Step\n\n- one\n- two\n\n".repeat(100)),
      plan: async ({ update, sleep }) => {
        for (const content of ["# First\n\nRead the code.", "# Second\n\nWrite a test."]) {
          await sleep(
            update({ sessionUpdate: "plan_update", plan: { type: "markdown", planId: "p", content } }) ?? 300,
          );
        }
      },
    },
  });
  await window.turn("plan");
  await window.shows("[data-kind=agent] .markdown", /^Second\s+Write a test\.\s*$/);

  const prompt = (text) => {
    const { threadId } = document.querySelector("main").dataset;
    void globalThis.__TAURI_INTERNALS__.invoke("agent_prompt", { threadId, text });
  };
  for (const text of ["long", "one", "long", "two"]) {
    await window.run(prompt, text);
    await window.shows("[data-kind=agent]", text === "long" ? "Step" : `You said: ${text}`);
    await window.idle();
    await expect.poll(() => distanceFromEnd(window)).toBe(0);
  }
});

test("in a streaming reply that is longer than a page, a key or the wheel stops the view, and coming back follows again", async () => {
  const stream = async ({ say, sleep }) => {
    for (;;) await sleep(say("More.\n\n") ?? 5);
  };
  const { window } = await openOnMock({ turns: { stream } });
  const wheel = async () => {
    const origin = await window.browser.$(id("transcript"));
    await window.browser.action("wheel").scroll({ origin, deltaX: 0, deltaY: -120 }).perform();
  };
  await window.send("stream");
  await window.shows("[data-kind=agent]", /(More\.\s+){60}/);
  for (const goUp of [() => window.keys(Key.PageUp), () => window.keys(Key.ArrowUp), wheel]) {
    await window.run(() => document.querySelector("[data-testid=transcript]").focus());
    await goUp();
    await expect.poll(() => distanceFromEnd(window)).toBeGreaterThan(1000);
    // Down to the reply's last line, which is short of the list's end.
    await expect
      .poll(() =>
        window.run(() => {
          const list = document.querySelector("[data-testid=transcript]");
          if (!document.querySelector("[data-testid=jump-to-latest]")) return "following";
          list.scrollTop = list.scrollHeight - list.clientHeight - 20;
        }),
      )
      .toBe("following");
    await expect.poll(() => distanceFromEnd(window)).toBe(0);
  }
  await window.keys(Key.Home);
  await window.shows("[data-kind=user]", "stream");
  await expect.poll(() => window.run(() => document.querySelector("[data-testid=transcript]").scrollTop)).toBe(0);
  await window.keys(Key.End);
  await window.lacks(id("jump-to-latest"));
});

test("a slow start shows its time and can be cancelled; threads are renamed and deleted", async () => {
  const { box, window } = await openOnMock({ methods: { initialize: ({ never }) => never() } });
  await window.send("hello");
  await window.shows(id("turn-status"), /Starting mock\s+[1-9]\d*s/);
  await window.click("button=Cancel");
  await window.appears(id("retry"));

  await window.click(id("thread-menu"));
  await window.click(".menu-item*=Rename");
  await window.appears("[role=dialog]");
  await window.keys([..."Mine", Key.Enter]);
  await window.shows(id("thread-item"), /^\s*Mine/);
  await window.click(id("thread-menu"));
  await window.click(".menu-item.danger");
  await window.screenshot("delete");
  await window.click("button=Delete");
  await window.lacks(id("thread-item"));
  expect(await box.json(["threads"])).toEqual([]);
});

test("a huge message is not drawn whole, and what is typed while it streams goes out as typed", async () => {
  const { box, window } = await openOnMock({
    turns: {
      go: ({ say }) => {
        for (let n = 0; n < 400; n++) say(`\`\`\`js\n${`const line = ${n};\n`.repeat(240)}\`\`\`\n\n`);
        say("The end.");
      },
    },
  });
  const typed = "Vec<T> a <-> b & *c* `d`";
  await window.send("go");
  await window.type(id("composer"), typed);
  await window.idle();
  expect(await window.run(() => document.querySelectorAll("*").length)).toBeLessThan(20_000);
  await window.keys(Key.Enter);
  await window.shows("[data-kind=user]", typed);
  await expect.poll(() => box.prompts()).toEqual([["go"], [typed]]);
});
