// Routine calls, which need no second look, and the runs of them that fold into one line.

import type { Entry, Tool } from "../backend";
import { plural } from "../controls/format";
import { PAGE, pageStart } from "../thread/OpenThread";

const SHORTEST_RUN = 3;

type Entries = ReadonlyMap<number, Entry>;

const SUMMARIES: Record<string, (calls: Tool[]) => string> = {
  read: (calls) => `read ${plural(new Set(calls.flatMap(filesOf)).size, "file")}`,
  search: ({ length }) => `searched ${length === 1 ? "once" : plural(length, "time")}`,
  fetch: ({ length }) => `fetched ${plural(length, "page")}`,
  edit: (calls) =>
    `changed ${plural(new Set(calls.flatMap(({ files }) => files.map(({ path }) => path))).size, "file")}`,
  execute: ({ length }) => `ran ${plural(length, "command")}`,
};

function filesOf({ locations, callId }: Tool): string[] {
  return locations.length > 0 ? locations.map(({ path }) => path) : [callId];
}

export function hasFailed({ status, verdict, terminal }: Tool): boolean {
  return (!verdict || verdict.outcome === "allowed") && (status === "failed" || !!terminal?.exit?.code);
}

/** A shell that is interrupted or terminated reports 128 and the signal's number. */
export function wasEnded({ terminal }: Tool): boolean {
  return !!terminal?.exit?.signal || [130, 143].includes(terminal?.exit?.code ?? 0);
}

function kindOf({ toolKind, files }: Tool): string {
  return files.length > 0 ? "edit" : toolKind;
}

/** It ended well, and changed no file but as the user saw and allowed. */
function isRoutine(tool: Tool): boolean {
  const { status, verdict, files, terminal } = tool;
  // An agent may call a command finished while it runs on in the background.
  const endedWell = status === "completed" && (!terminal || terminal.exit?.code === 0);
  if (!endedWell || (verdict && verdict.outcome !== "allowed")) return false;
  if (kindOf(tool) === "edit") return files.length > 0 && !!verdict?.byUser && !verdict.notable;
  return kindOf(tool) in SUMMARIES;
}

/** The ids of the run that holds this entry, or none. A run ends with its page, so that it is always loaded whole. */
export function runAround(entries: Entries, id: number): number[] {
  const belongs = (other: number): boolean => {
    const entry = entries.get(other);
    const isOnPage = other >= pageStart(id) && other < pageStart(id) + PAGE;
    return isOnPage && entry?.kind === "tool" && entry.within === undefined && isRoutine(entry);
  };
  if (!belongs(id)) return [];
  let first = id;
  while (belongs(first - 1)) first -= 1;
  const run: number[] = [];
  while (belongs(first + run.length)) run.push(first + run.length);
  return run.length < SHORTEST_RUN ? [] : run;
}

/** Such as "Read 4 files, searched once, ran 2 commands". */
export function summaryOf(entries: Entries, run: number[]): string {
  const calls = run.map((id) => entries.get(id)).filter((entry) => entry?.kind === "tool");
  const parts = Object.entries(SUMMARIES).flatMap(([kind, summarise]) => {
    const ofKind = calls.filter((call) => kindOf(call) === kind);
    return ofKind.length > 0 ? [summarise(ofKind)] : [];
  });
  return parts.join(", ").replace(/^./, (letter) => letter.toUpperCase());
}
