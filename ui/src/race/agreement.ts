// Where a race's threads have made the same change.

import type { ChangedFile, FileDiff } from "../backend";
import { groupBy } from "../controls/groups";
import { hunksOf } from "../diff/rows";

/** A path, and each thread's change to it. */
export type RacedFile = { path: string; changes: (ChangedFile | undefined)[] };

/** Those that most threads have changed come first. */
export function byPath(lists: ChangedFile[][]): RacedFile[] {
  const standing = lists.map(
    (files) => new Map(files.filter((it) => it.status !== "reverted").map((it) => [it.path, it])),
  );
  const paths = new Set(standing.flatMap((files) => [...files.keys()]));
  const all = [...paths].sort().map((path) => ({ path, changes: standing.map((files) => files.get(path)) }));
  return all.sort((a, b) => b.changes.filter(Boolean).length - a.changes.filter(Boolean).length);
}

function listed(numbers: number[]): string {
  return new Intl.ListFormat("en-GB").format(numbers.map(String));
}

/** `numbers` are the threads'. A change's id stands for both its sides, so equal ids are equal changes. */
export function agreementOn({ changes }: RacedFile, numbers: number[]): { text: string; isFull: boolean } {
  const byChange = groupBy(numbers, (_, lane) => changes[lane]?.id);
  byChange.delete(undefined);
  const groups = [...byChange.values()];
  const alike = groups.filter((group) => group.length > 1);
  if (alike[0]?.length === numbers.length) return { text: "All agree", isFull: true };
  if (groups.length === 1)
    return { text: `Only ${listed(groups.flat())}${alike.length > 0 ? ", alike" : ""}`, isFull: false };
  const text = alike.map((group) => `${listed(group)} agree`).join("; ");
  return { text: text || "They differ", isFull: false };
}

/** For each diff and each of its hunks, the label that names the other threads with the very same hunk. */
export function sharedHunks(diffs: (FileDiff | null | undefined)[], numbers: number[]): string[][] {
  const text = (lines: { spans: string[] }[]): string[] => lines.map((line) => line.spans.join(""));
  const keys = diffs.map((diff) =>
    (diff ? hunksOf(diff) : []).map((hunk) => JSON.stringify([hunk.oldStart, text(hunk.removed), text(hunk.added)])),
  );
  const sets = keys.map((own) => new Set(own));
  return keys.map((own, lane) =>
    own.map((key) => {
      const others = numbers.filter((_, other) => other !== lane && sets[other]?.has(key));
      if (others.length === 0) return "";
      return others.length === numbers.length - 1 ? "Same in all" : `Same in ${listed(others)}`;
    }),
  );
}
