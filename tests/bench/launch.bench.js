// The window from outside, by its pixels and its processes.

import { once } from "node:events";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { binary } from "../support/sandbox.js";
import { DESKTOP } from "../support/window.js";
import { cpuPercent, mebibytes, median, report, reportRatio, samples, windowProcesses } from "./measure.js";
import { largeStore } from "./workloads.js";

const WIDTH = 1400;
const HEIGHT = 900;
const EVERY_ROW = 6;
const SETTLE_MS = 4000;

/** "Painted" is the first moment that 90% of the settled window's edge pixels are in place. */
async function untilPainted(screen) {
  const file = openSync(screen, "r");
  const frames = [];
  const start = performance.now();
  const offset = fstatSync(file).size - WIDTH * HEIGHT * 4;
  while (performance.now() - start < SETTLE_MS) {
    const pixels = new Uint32Array((WIDTH * HEIGHT) / EVERY_ROW);
    for (let row = 0; row < HEIGHT / EVERY_ROW; row++) {
      readSync(file, pixels, row * WIDTH * 4, WIDTH * 4, offset + row * EVERY_ROW * WIDTH * 4);
    }
    frames.push({ at: performance.now() - start, pixels });
    await sleep(10);
  }
  closeSync(file);
  const last = frames.at(-1).pixels;
  const edges = [...last.keys()].filter((index) => index > 0 && last[index] !== last[index - 1]);
  expect(edges.length).toBeGreaterThan(100);
  const isInPlace = (pixels) => (index) => pixels[index] === last[index] && pixels[index - 1] === last[index - 1];
  return frames.find(({ pixels }) => edges.filter(isInPlace(pixels)).length >= 0.9 * edges.length).at;
}

test("launch and rest", async () => {
  const { box } = await largeStore();
  const screen = [
    "-displayfd",
    "1",
    "-noreset",
    "-nocursor",
    "-screen",
    "0",
    `${WIDTH}x${HEIGHT}x24`,
    "-fbdir",
    box.out,
  ];
  const [display] = await once(box.spawn("Xvfb", screen, { env: {} }).stdout, "data");
  const env = { ...box.env, ...DESKTOP, DISPLAY: `:${String(display).trim()}` };
  const launch = (name, restSeconds) => async () => {
    const app = box.spawn(binary(name), [], { env, stdio: "ignore" });
    const painted = await untilPainted(box.path("../out/Xvfb_screen0"));
    const processes = windowProcesses(box);
    const costs = { painted, memory: mebibytes(processes), cpu: await cpuPercent(processes, restSeconds) };
    app.kill("SIGKILL");
    await box.stopService();
    await expect.poll(() => windowProcesses(box)).toEqual([]);
    await sleep(400);
    return costs;
  };
  const runs = await samples(5, launch("tiller", 5), launch("examples/empty-window", 0.1));
  const both = (cost) => runs.map((each) => median(each.map((run) => run[cost])));
  reportRatio("launch to the painted last thread, large store, against the empty window", 1.3, ...both("painted"));
  reportRatio("memory at rest, large store, against the empty window", 1.2, ...both("memory"), "MiB");
  report("CPU at rest", 1, both("cpu")[0], "%");
});
