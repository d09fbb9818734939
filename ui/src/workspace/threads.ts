// The list of threads.

import { create } from "zustand";
import { call, type ThreadSummary } from "../backend";
import { summaryOnScreen, useOnScreen } from "./onScreen";
import { refreshProjects, useProjects } from "./projects";

/** Newest first. */
export const useThreads = create<{ threads: ThreadSummary[] }>(() => ({ threads: [] }));

/** For each read of the list that is under way, the summaries that arrived meanwhile. They may be newer than it. */
const arrivedDuringReads = new Set<ThreadSummary[]>();

export async function refreshThreads(): Promise<void> {
  const arrived: ThreadSummary[] = [];
  arrivedDuringReads.add(arrived);
  const threads = await call("threads_list", {}).finally(() => arrivedDuringReads.delete(arrived));
  useThreads.setState({ threads });
  const open = summaryOnScreen();
  const latest = new Map([...arrived, ...(open ? [open] : [])].map((each) => [each.id, each]));
  addToList([...latest.values()]);
}

/** Adds these threads to the list, or replaces them there. */
export function addToList(summaries: ThreadSummary[]): void {
  if (summaries.length === 0) return;
  for (const arrived of arrivedDuringReads) arrived.push(...summaries);
  const ids = new Set(summaries.map((summary) => summary.id));
  const others = useThreads.getState().threads.filter((thread) => !ids.has(thread.id));
  useThreads.setState({ threads: [...summaries, ...others].sort((a, b) => b.updatedAt - a.updatedAt) });
  const { projects } = useProjects.getState();
  if (summaries.some((thread) => !projects.some(({ path }) => path === thread.project))) void refreshProjects();
}

/** As `addToList`, but a thread with no title yet is added only while it is on screen. */
export function addUnlessBlank(summary: ThreadSummary): void {
  const isListed = useThreads.getState().threads.some((thread) => thread.id === summary.id);
  const isOnScreen = useOnScreen.getState().open?.id === summary.id;
  if (isListed || summary.title || isOnScreen) addToList([summary]);
}

export function removeFromList(isGone: (thread: ThreadSummary) => boolean): void {
  useThreads.setState(({ threads }) => ({ threads: threads.filter((thread) => !isGone(thread)) }));
}

export function projectOnScreen(): string | undefined {
  const { raceId } = useOnScreen.getState();
  return (summaryOnScreen() ?? useThreads.getState().threads.find(({ race }) => race?.id === raceId))?.project;
}

export function titleOf(thread: Pick<ThreadSummary, "title" | "race">): string {
  return `${thread.title || "New thread"}${thread.race ? ` (${thread.race.number})` : ""}`;
}
