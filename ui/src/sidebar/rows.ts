// The sidebar's rows: pinned threads, then each project with its latest, then the archive.

import type { Lane, Project, ThreadSummary } from "../backend";
import { groupBy } from "../controls/groups";

const PINNED = "pinned";
export const ARCHIVED = "archived";
/** A busy project must not push the others out of sight. */
const LATEST = 10;

/** `key` is a project's path, `PINNED` or `ARCHIVED`. */
export type Group = { key: string; title: string; project?: Project; threads: ThreadSummary[] };

export type Row =
  | { type: "group"; group: Group; isOpen: boolean }
  | { type: "thread"; thread: ThreadSummary }
  | { type: "race"; group: Group; race: Lane }
  | { type: "more"; group: Group; hidden: number };

/** `openId` is that of a thread or a race. */
type Shown = { folded: string[]; whole: string[]; openId: string | undefined };

export function groupsOf(projects: Project[], threads: ThreadSummary[]): Group[] {
  const byKey = groupBy(threads, (thread) => (thread.pinned ? PINNED : thread.archived ? ARCHIVED : thread.project));
  const group = (key: string, title: string): Group => ({ key, title, threads: byKey.get(key) ?? [] });
  return [
    group(PINNED, "Pinned"),
    ...projects.map((project) => ({ ...group(project.path, project.name), project })),
    group(ARCHIVED, "Archived"),
  ].filter(({ project, threads }) => project || threads.length > 0);
}

export function rowsOf(groups: Group[], { folded, whole, openId }: Shown): Row[] {
  return groups.flatMap((group): Row[] => {
    const isWhole = whole.includes(group.key);
    const isOpen = group.key === ARCHIVED ? isWhole : !folded.includes(group.key);
    const room = !isOpen ? 0 : isWhole || !group.project ? group.threads.length : LATEST;
    // No fold hides a thread that is at work or on screen.
    const shown = group.threads.filter(
      ({ id, activity, race }, index) =>
        index < room || activity !== "idle" || id === openId || (race && race.id === openId && group.key !== ARCHIVED),
    );
    const rows = withRaces(group, shown);
    const hidden = group.threads.length - rows.filter((row) => row.type === "thread").length;
    const more: Row[] = isOpen && hidden > 0 ? [{ type: "more", group, hidden }] : [];
    return [{ type: "group", group, isOpen }, ...rows, ...more];
  });
}

/** A race stands where its latest thread would, with all its threads in their order. */
function withRaces(group: Group, shown: ThreadSummary[]): Row[] {
  const races = groupBy(group.threads, (thread) => thread.race?.id);
  return shown.flatMap((thread): Row[] => {
    const { race } = thread;
    if (!race) return [{ type: "thread", thread }];
    const all = races.get(race.id)?.toSorted((a, b) => (a.race?.number ?? 0) - (b.race?.number ?? 0));
    if (!all) return [];
    races.delete(race.id);
    return [{ type: "race", group, race }, ...all.map((thread): Row => ({ type: "thread", thread }))];
  });
}
