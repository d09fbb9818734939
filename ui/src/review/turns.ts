// What the loaded entries tell of the last turns.

import type { Entry } from "../backend";
import type { ThreadView } from "../thread/OpenThread";

export type ToolEntry = Extract<Entry, { kind: "tool" }>;

function* latestFirst({ entries, total }: ThreadView): Generator<Entry> {
  for (let entry = entries.get(total - 1); entry; entry = entries.get(entry.id - 1)) yield entry;
}

/** The `changes` entry of the last turn that has ended. Undefined if that turn changed nothing. */
export function lastChanges(view: ThreadView): number | undefined {
  let promptsToPass = view.state.turn.phase === "idle" ? 0 : 1;
  for (const { id, kind } of latestFirst(view)) {
    if (kind === "changes") return id;
    if (kind === "user" && promptsToPass-- === 0) break;
  }
  return undefined;
}

/** The edits that the running turn has reported as made, in order. */
export function editsSoFar(view: ThreadView): ToolEntry[] {
  if (view.state.turn.phase === "idle") return [];
  const edits: ToolEntry[] = [];
  for (const entry of latestFirst(view)) {
    if (entry.kind === "user" || entry.kind === "changes") break;
    if (entry.kind === "tool" && entry.status === "completed" && entry.files.length > 0) edits.push(entry);
  }
  return edits.reverse();
}
