// Medians, and the table's rows. A missed target is reported, and fails nothing.

import { appendFileSync, readFileSync } from "node:fs";

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
export const median = (values) => percentile(values, 0.5);

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The measures take turns, after one round to warm up. Returns the samples of each. */
export async function samples(rounds, ...measures) {
  const all = measures.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, measure] of measures.entries()) all[index].push(await measure());
  }
  return all.map((each) => each.slice(1));
}

export const medians = async (rounds, ...measures) => (await samples(rounds, ...measures)).map(median);

const figure = (value) => Number(value.toPrecision(3)).toLocaleString("en");

export function report(what, target, value, unit, from = "") {
  // A share of the CPU must stay under its target, and the rest may reach theirs.
  const sign = unit === "%" ? "<" : "≤";
  const isMet = unit === "%" ? value < target : value <= target;
  const row = `| ${what} | ${sign} ${target}${unit} | ${figure(value)}${unit}${isMet ? "" : " **missed**"} | ${from} |\n`;
  console.log(row);
  if (process.env.BENCH_RESULTS) appendFileSync(process.env.BENCH_RESULTS, row);
}

export function reportRatio(what, target, value, baseline, unit = "ms") {
  report(what, target, value / baseline, "×", `${figure(value)} / ${figure(baseline)} ${unit}`);
}

/** The window's own processes and the service, without agents or their supervisors. */
export function windowProcesses(box) {
  return box
    .processes()
    .filter(({ command }) => /^(tiller --|\S*(empty-window|WebKit\w+Process|tiller __service)) /.test(command));
}

export function mebibytes(processes) {
  const pss = ({ pid }) => Number(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").match(/^Pss:\s+(\d+)/m)[1]);
  return processes.reduce((sum, each) => sum + pss(each), 0) / 1024;
}

export async function cpuPercent(processes, seconds = 10) {
  const ticks = () =>
    processes.reduce((sum, { pid }) => {
      const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
      return sum + Number(fields[11]) + Number(fields[12]);
    }, 0);
  const before = ticks();
  await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  // A tick is a hundredth of a second.
  return (ticks() - before) / seconds;
}
