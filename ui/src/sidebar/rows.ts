// The sidebar's rows: pinned threads, then each project with its latest, then the archive.

import type { Project, ThreadSummary } from "../backend";

const PINNED = "pinned";
export const ARCHIVED = "archived";
/** A busy project must not push the others out of sight. */
const LATEST = 10;

/** `key` is a project's path, `PINNED` or `ARCHIVED`. */
export type Group = { key: string; title: string; project?: Project; threads: ThreadSummary[] };

export type Row =
  | { type: "group"; group: Group; isOpen: boolean }
  | { type: "thread"; thread: ThreadSummary }
  | { type: "more"; group: Group; hidden: number };

type Shown = { folded: string[]; whole: string[]; openId: string | undefined };

export function groupsOf(projects: Project[], threads: ThreadSummary[]): Group[] {
  const byKey = new Map<string, ThreadSummary[]>();
  for (const thread of threads) {
    const key = thread.pinned ? PINNED : thread.archived ? ARCHIVED : thread.project;
    if (!byKey.has(key)) byKey.set(key, []);
    byKey.get(key)?.push(thread);
  }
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
      ({ id, activity }, index) => index < room || activity !== "idle" || id === openId,
    );
    const hidden = group.threads.length - shown.length;
    const more: Row[] = isOpen && hidden > 0 ? [{ type: "more", group, hidden }] : [];
    return [{ type: "group", group, isOpen }, ...shown.map((thread): Row => ({ type: "thread", thread })), ...more];
  });
}
