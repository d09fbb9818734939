// The window from inside, by its frames.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { shell } from "../support/review.js";
import { id, openOnMock, Window } from "../support/window.js";
import {
  cpuPercent,
  mebibytes,
  median,
  medians,
  percentile,
  report,
  reportRatio,
  samples,
  windowProcesses,
} from "./measure.js";
import { benchBox, fill, largeStore } from "./workloads.js";

async function open(box = benchBox()) {
  const window = await Window.open(box);
  await window.pick("acp:mock");
  await window.turn("chunks 0");
  await window.browser.setTimeout({ script: 300_000 });
  return window;
}

/** Clicks `selector`, or sends `prompt`, and waits until a frame with `word` in the last reply, and with `also`, has been painted. */
function untilPainted(window, { selector, prompt, word, also = "main" }) {
  return window.browser.executeAsync(
    (selector, text, word, also, done) => {
      const start = performance.now();
      const { threadId } = document.querySelector("main").dataset;
      if (selector) document.querySelector(selector).click();
      else void globalThis.__TAURI_INTERNALS__.invoke("agent_prompt", { threadId, text });
      (function look() {
        const last = [...document.querySelectorAll("[data-kind=agent] .markdown")].at(-1);
        const shows =
          document.querySelector(also) &&
          last?.lastElementChild?.textContent.trimEnd().endsWith(word) &&
          getComputedStyle(last).visibility === "visible";
        // A frame's callbacks come before its paint, and a timer set in them comes after.
        if (shows) setTimeout(() => done(performance.now() - start));
        else requestAnimationFrame(look);
      })();
    },
    selector ?? null,
    `${prompt} ${word}`,
    word,
    also,
  );
}

let replies = 0;
const reply = (window, prompt) => async () => {
  const time = await untilPainted(window, { prompt, word: `END${replies++}` });
  await window.idle();
  await sleep(300);
  return time;
};
const show = (window, threadId, word) => () =>
  untilPainted(window, { selector: `nav [data-thread-id="${threadId}"] [data-row]`, word });

/** The length of each frame while `work` runs, and how long the timestamped chunks took to be painted. */
async function frames(window, work) {
  await window.run(() => {
    const seen = { frames: [], delays: [] };
    globalThis.seen = seen;
    let last = 0;
    let newest = Date.now();
    function afterPaint() {
      const blocks = [...document.querySelectorAll("[data-kind=agent] .markdown")].at(-1)?.children ?? [];
      const text = [3, 2, 1].map((back) => blocks[blocks.length - back]?.textContent).join();
      const times = [...text.matchAll(/at(\d{13})/g)].map((match) => Number(match[1])).filter((time) => time > newest);
      newest = Math.max(newest, ...times);
      seen.delays.push(...times.map((time) => Date.now() - time));
    }
    requestAnimationFrame(function frame() {
      const now = performance.now();
      if (last) seen.frames.push(now - last);
      last = now;
      // The page takes in chunks only in a frame's callbacks, so what this timer finds has been painted.
      setTimeout(afterPaint);
      if (globalThis.seen === seen) requestAnimationFrame(frame);
    });
  });
  await work();
  return window.run(() => {
    const { seen } = globalThis;
    globalThis.seen = null;
    return seen;
  });
}

const invoke = (window, name, args) =>
  window.browser.executeAsync(
    (name, args, done) => globalThis.__TAURI_INTERNALS__.invoke(name, args).then(done),
    name,
    args,
  );
const threadOnScreen = (window) => window.run(() => document.querySelector("main").dataset.threadId);

test("opening", async () => {
  const { box, small, large } = await largeStore();
  const window = await Window.open(box, []);
  const rested = (measure) => () => sleep(400).then(measure);
  const [short, long] = await medians(
    9,
    rested(show(window, small.id, "SMALL")),
    rested(show(window, large.id, "LARGE")),
  );
  reportRatio("opening 100,000 entries, against 20", 1.5, long, short);
});

test("opening what is huge", async () => {
  const box = benchBox();
  const core = new Core(box);
  const threads = {};
  for (const [word, prompt] of Object.entries({
    REPLY: "reply 50000000",
    SHORT: "reply 100000",
    OUTPUT: "output 50000000",
    BRIEF: "output 100000",
  })) {
    threads[word] = (await fill(core, `${prompt} ${word}`)).id;
  }
  await core.call("search", { query: "reply" });
  await core.quit();
  const window = await Window.open(box, []);
  const opening = (word, also) => async () => {
    await sleep(400);
    return untilPainted(window, { selector: `nav [data-thread-id="${threads[word]}"] [data-row]`, word, also });
  };
  const output = "[data-kind=tool] pre";
  const times = await medians(
    9,
    opening("REPLY"),
    opening("SHORT"),
    opening("OUTPUT", output),
    opening("BRIEF", output),
  );
  reportRatio("opening a reply of 50 MB, against 100 kB", 1.5, times[0], times[1]);
  reportRatio("opening a tool's output of 50 MB, against 100 kB", 1.5, times[2], times[3]);
});

test("bursts", async () => {
  const window = await open();
  reportRatio(
    "2,000 Markdown chunks until painted, against one",
    2,
    ...(await medians(7, reply(window, "chunks 2000"), reply(window, "whole 2000"))),
  );
  reportRatio(
    "a reply of 200,000 chunks, against 20,000",
    12,
    ...(await medians(3, reply(window, "chunks 200000"), reply(window, "chunks 20000"))),
  );
  await window.send("ask 0");
  await window.appears(id("decision"));
  await sleep(3000);
  report("CPU while an approval waits", 0.3, await cpuPercent(windowProcesses(window.box)), "%");
});

test("streaming", async () => {
  const window = await open();
  const idle = median((await frames(window, () => sleep(2000))).frames);
  const threads = [await threadOnScreen(window)];
  await invoke(window, "agent_prompt", { threadId: threads[0], text: "paced 600000" });
  const { delays } = await frames(window, () => sleep(8000));
  reportRatio(
    "from a chunk leaving the agent to its paint, p95, against the idle frame",
    2.5,
    percentile(delays, 0.95),
    idle,
  );

  while (threads.length < 8) {
    threads.push((await invoke(window, "thread_create", { cwd: window.box.ws, model: "acp:mock" })).id);
    await invoke(window, "agent_prompt", { threadId: threads.at(-1), text: "paced 600000" });
  }
  await window.click(id("composer"));
  const typed = "thequickbrownfoxjumpsoverthelazydog".repeat(2);
  const busy = await frames(window, async () => {
    for (const key of typed) await Promise.all([window.keys(key), sleep(120)]);
  });
  expect(await window.value(id("composer"))).toBe(typed);
  reportRatio(
    "frames while 8 threads stream and the user types, p95, against the idle frame",
    1.5,
    percentile(busy.frames, 0.95),
    idle,
  );
  report("the longest of those frames", 100, Math.max(...busy.frames), " ms");
});

test("memory over time", async () => {
  const window = await open();
  const first = await threadOnScreen(window);
  const other = (await invoke(window, "thread_create", { cwd: window.box.ws, model: "acp:mock" })).id;
  await invoke(window, "agent_prompt", { threadId: other, text: "entries 200 OTHER" });
  const levels = [];
  for (let tenth = 0; tenth < 10; tenth++) {
    await reply(window, "chunks 100000")();
    for (let pair = 0; pair < 25; pair++) {
      await show(window, other, "OTHER")();
      await show(window, first, `END${replies - 1}`)();
    }
    if (tenth % 9 === 0) levels.unshift(await sleep(8000).then(() => mebibytes(windowProcesses(window.box))));
  }
  reportRatio("memory after 1,000,000 chunks and 500 switches, against the first tenth", 1.25, ...levels, "MiB");
});

async function longestFrameOfDiff(files) {
  const { box, window } = await openOnMock({ turns: { shell } });
  const lines = Array.from(
    { length: 50_000 },
    (_, index) => `export const value${index} = compute(${index}, "old");\n`,
  );
  const perFile = lines.length / files;
  for (let file = 0; file < files; file++) {
    box.write(`big${file}.js`, lines.slice(file * perFile, (file + 1) * perFile).join(""));
  }
  box.write("../out/command", "sed -i '1~2s/old/new/' big*.js");
  await window.turn("shell");
  const seen = await frames(window, async () => {
    await window.click(id("review"));
    await window.appears(".diff-line.added");
    await window.browser.executeAsync((done) => {
      const list = document.querySelector("[data-testid=diffs]");
      let left = 200;
      (function scroll() {
        list.scrollTop += left % 20 === 0 ? list.scrollHeight / 12 : 120;
        if (--left > 0) requestAnimationFrame(scroll);
        else done();
      })();
    });
  });
  await window.shows(id("panel"), /value\d{5}/);
  window.kill();
  return Math.max(...seen.frames);
}

test.each([
  ["a 50,000-line diff", 1],
  ["a diff of 1,000 files", 1000],
])("%s", async (diff, files) => {
  const [longest] = await samples(5, () => longestFrameOfDiff(files));
  const range = `${Math.round(Math.min(...longest))} to ${Math.round(Math.max(...longest))} ms`;
  report(`the longest frame while ${diff} opens and scrolls`, 100, median(longest), " ms", range);
});
