// The window from outside, by its pixels and its processes.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { binary } from "../support/sandbox.js";
import { cpuPercent, mebibytes, median, medians, report, reportRatio, samples, windowProcesses } from "./measure.js";
import { Screen, WIDTH } from "./screen.js";
import { largeStore } from "./workloads.js";

const EVERY_ROW = 6;
const SETTLE_MS = 4000;
const KEY_EVERY_MS = 20;
/** No more than the letter's width. */
const LETTER_PX = 6;

/** "Painted" is the first moment that 90% of the settled window's edge pixels are in place. */
async function untilPainted(screen) {
  const frames = [];
  const start = performance.now();
  while (performance.now() - start < SETTLE_MS) {
    const pixels = screen.read({ everyRow: EVERY_ROW });
    frames.push({ at: performance.now() - start, pixels });
    await sleep(10);
  }
  const last = frames.at(-1).pixels;
  const edges = [...last.keys()].filter((index) => index > 0 && last[index] !== last[index - 1]);
  expect(edges.length).toBeGreaterThan(100);
  const isInPlace = (pixels) => (index) => pixels[index] === last[index] && pixels[index - 1] === last[index - 1];
  return frames.find(({ pixels }) => edges.filter(isInPlace(pixels)).length >= 0.9 * edges.length).at;
}

/** Launches a program, with no service running, for as long as `measure` takes. */
async function launched(screen, [name, ...args], measure) {
  const app = screen.spawn(binary(name), args);
  const result = await measure();
  app.kill("SIGKILL");
  await screen.box.stopService();
  await expect.poll(() => windowProcesses(screen.box)).toEqual([]);
  await sleep(400);
  return result;
}

/** Leaves the box empty, and the window at rest. */
async function clear(screen) {
  await screen.xdotool("keyup", "x", "key", "ctrl+a", "BackSpace");
  await sleep(SETTLE_MS);
}

/** Where the first letter goes, and what it looks like: just left of what further letters change. */
async function firstLetter(screen) {
  const after = async (text) => screen.xdotool("type", text).then(() => sleep(1000).then(() => screen.read()));
  await sleep(SETTLE_MS);
  const [one, more] = [await after("x"), await after("xx")];
  const changed = [...one.keys()].filter((index) => one[index] !== more[index]);
  expect(changed).not.toEqual([]);
  const [top, bottom] = [changed[0], changed.at(-1)].map((index) => Math.floor(index / WIDTH));
  const left = Math.min(...changed.map((index) => index % WIDTH)) - LETTER_PX - 1;
  const area = { left, top, width: LETTER_PX, height: bottom - top + 1 };
  const pixels = screen.read(area);
  expect(new Set(pixels).size).toBeGreaterThan(1);
  await clear(screen);
  return { area, pixels };
}

/** The key is pressed again and again from the start, so the first that the window takes is the one that counts. */
async function untilTyped(screen, { area, pixels }) {
  const start = performance.now();
  const keys = screen.spawn("xdotool", [
    "key",
    "--repeat",
    "1000",
    "--delay",
    "0",
    "--repeat-delay",
    `${KEY_EVERY_MS}`,
    "x",
  ]);
  const shows = () => screen.read(area).every((pixel, index) => pixel === pixels[index]);
  while (!shows() && performance.now() - start < 5 * SETTLE_MS) await sleep(5);
  const time = performance.now() - start;
  expect(shows()).toBe(true);
  keys.kill();
  await keys.ended;
  await clear(screen);
  return time;
}

test("launch and rest", async () => {
  const { box, small } = await largeStore();
  const screen = await Screen.start(box);
  const launch = (name, restSeconds) => () =>
    launched(screen, [name], async () => {
      const painted = await untilPainted(screen);
      const processes = windowProcesses(box);
      return { painted, memory: mebibytes(processes), cpu: await cpuPercent(processes, restSeconds) };
    });
  /** A rename while the window is closed outdates its picture. */
  async function launchAfterChange() {
    const core = new Core(box);
    await core.thread(small.id).call("thread_rename", { title: `Renamed at ${Date.now()}` });
    await core.quit();
    return launch("tiller", 0.1)();
  }
  const [changed, ...runs] = await samples(
    5,
    launchAfterChange,
    launch("tiller", 5),
    launch("examples/empty-window", 0.1),
  );
  const of = (cost) => (each) => median(each.map((run) => run[cost]));
  const [painted, empty] = runs.map(of("painted"));
  reportRatio("launch to the painted last thread, large store, against the empty window", 1.25, painted, empty);
  reportRatio("the same after a change while the window was closed", 2, of("painted")(changed), empty);
  reportRatio("memory at rest, large store, against the empty window", 1.25, ...runs.map(of("memory")), "MiB");
  report("CPU at rest", 1, of("cpu")(runs[0]), "%");
});

test("launch and type", async () => {
  const screen = await Screen.start((await largeStore()).box);
  const measures = [];
  for (const command of [["tiller"], ["examples/empty-window", "--text-box"]]) {
    const letter = await launched(screen, command, () => firstLetter(screen));
    measures.push(() => launched(screen, command, () => untilTyped(screen, letter)));
  }
  reportRatio(
    "launch until a key typed in the composer shows, against an empty window with a text box",
    1.6,
    ...(await medians(5, ...measures)),
  );
});
