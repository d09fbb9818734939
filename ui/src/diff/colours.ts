// Syntax colours from the whole file: a line by itself cannot tell that it is within a comment or a string.

import { useEffect, useState } from "react";
import type { FileDiff } from "../backend";
import { whileWanted } from "../controls/whileWanted";
import type { Coloured, Job } from "./colours.worker";
import type { DiffLine } from "./rows";

/** Beyond these, lines are coloured one by one. */
const MOST_SECTIONS = 4000;
const MOST_CHARACTERS = 500_000;
/** The worker holds megabytes, so it ends when it has had no work for this long. */
const IDLE_MS = 5000;

/** A line's tokens, as JSON. */
type Colours = (line: DiffLine) => string | undefined;

const asked = new WeakMap<FileDiff, Promise<Colours | null>>();
const known = new WeakMap<FileDiff, Colours>();
const waiting: { resolve: (coloured: Coloured) => void; reject: (error: Error) => void }[] = [];
let worker: Worker | undefined;
let idle: ReturnType<typeof setTimeout> | undefined;

export function languageOf({ path }: FileDiff): string {
  return path.replace(/.*[./\\]/s, "").toLowerCase();
}

export function useColours(diff: FileDiff): Colours | undefined {
  const [, setArrived] = useState<FileDiff>();
  const colours = known.get(diff);
  useEffect(() => {
    if (colours) return;
    const answer = asked.get(diff) ?? colour(diff);
    asked.set(diff, answer);
    return whileWanted(answer, (found) => found && setArrived(diff));
  }, [diff, colours]);
  return colours;
}

async function colour(diff: FileDiff): Promise<Colours | null> {
  if (diff.sections.length > MOST_SECTIONS) return null;
  const textWith = (side: "removed" | "added"): string =>
    diff.sections
      .flatMap((section) =>
        section.type === "hunk" ? section[side].map(({ spans }) => spans.join("")) : section.lines,
      )
      .join("\n");
  const job = { language: languageOf(diff), before: textWith("removed"), after: textWith("added") };
  if (Math.max(job.before.length, job.after.length) > MOST_CHARACTERS) return null;
  const { before, after } = await inWorker(job);
  const colours: Colours = ({ oldNumber, newNumber }) =>
    newNumber === null ? before[(oldNumber ?? 0) - 1] : after[newNumber - 1];
  known.set(diff, colours);
  return colours;
}

function inWorker(job: Job): Promise<Coloured> {
  clearTimeout(idle);
  worker ??= startWorker();
  worker.postMessage(job);
  return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
}

function startWorker(): Worker {
  const started = new Worker(new URL("./colours.worker.ts", import.meta.url));
  started.addEventListener("message", ({ data }) => {
    waiting.shift()?.resolve(data);
    if (waiting.length === 0) idle = setTimeout(endWorker, IDLE_MS);
  });
  started.addEventListener("error", (event) => {
    event.preventDefault();
    endWorker();
    for (const { reject } of waiting.splice(0))
      reject(new Error(`A diff could not be coloured. ${event.message ?? ""}`));
  });
  return started;
}

function endWorker(): void {
  worker?.terminate();
  worker = undefined;
}
