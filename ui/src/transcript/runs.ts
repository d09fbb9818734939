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
  execute: ({ length }) => `ran ${plural(length, "command")}`,
};

function filesOf({ locations, callId }: Tool): string[] {
  return locations.length > 0 ? locations.map(({ path }) => path) : [callId];
}

export function hasFailed({ status, verdict, terminal }: Tool): boolean {
  return (!verdict || verdict.outcome === "allowed") && (status === "failed" || !!terminal?.exit?.code);
}

/** It ended well, and changed no file that it tells of. */
export function isRoutine(tool: Tool): boolean {
  const { toolKind, status, verdict, files, terminal } = tool;
  // An agent may call a command finished while it runs on in the background.
  const endedWell = status === "completed" && (!terminal || terminal.exit?.code === 0);
  return toolKind in SUMMARIES && endedWell && files.length === 0 && (!verdict || verdict.outcome === "allowed");
}

/** The ids of the run that holds this entry, or none. A run ends with its page, so that it is always loaded whole. */
export function runAround(entries: Entries, id: number): number[] {
  const belongs = (other: number): boolean => {
    const entry = entries.get(other);
    return other >= pageStart(id) && other < pageStart(id) + PAGE && entry?.kind === "tool" && isRoutine(entry);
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
    const ofKind = calls.filter((call) => call.toolKind === kind);
    return ofKind.length > 0 ? [summarise(ofKind)] : [];
  });
  return parts.join(", ").replace(/^./, (letter) => letter.toUpperCase());
}
