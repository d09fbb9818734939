import type { Entry } from "../backend";

/** The card of the subagent that the entry belongs to. */
export function withinOf(entry: Entry | undefined): number | undefined {
  return entry?.kind === "tool" || entry?.kind === "aside" ? entry.within : undefined;
}

/** The subagents' cards that hold the entry, innermost first. */
export function cardsAround(entries: ReadonlyMap<number, Entry>, id: number): number[] {
  const card = withinOf(entries.get(id));
  return card === undefined ? [] : [card, ...cardsAround(entries, card)];
}
