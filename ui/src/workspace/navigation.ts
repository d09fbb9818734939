// Putting a thread on screen, and taking it off.

import type { AgentUpdate, ThreadSummary } from "../backend";
import { inform, tell } from "../controls/toasts";
import { useLayout } from "../preferences/layout";
import { OpenThread } from "../thread/OpenThread";
import { summaryOnScreen, useOnScreen } from "./onScreen";
import { usePhone } from "./phone";
import { addUnlessBlank, removeFromList, titleOf, useThreads } from "./threads";

/** Counts requests to show a thread, so that a slow one cannot replace a later one. */
let requests = 0;
let opening: OpenThread | null = null;

export async function showThread(threadId: string): Promise<void> {
  const request = ++requests;
  const previous = useOnScreen.getState().open;
  if (previous?.id === threadId) return usePhone.setState({ showsList: false });
  await previous?.save();
  const thread = new OpenThread(threadId);
  opening = thread;
  await Promise.all([thread.load(), thread.unsent.load()]);
  if (request !== requests) return;
  useOnScreen.setState({ open: thread, raceId: null });
  if (useLayout.getState().race) useLayout.setState({ race: null });
  usePhone.setState({ showsList: false });
  addUnlessBlank(thread.view.getState().state.summary);
  if (previous && isBlank(previous)) removeFromList((each) => each.id === previous.id);
}

export async function showRace(raceId: string): Promise<void> {
  const request = ++requests;
  const previous = useOnScreen.getState().open;
  await previous?.save();
  if (request !== requests) return;
  opening = null;
  useOnScreen.setState({ open: null, raceId });
  useLayout.setState(({ race }) => ({ race: { id: raceId, after: previous?.id ?? race?.after ?? null } }));
  usePhone.setState({ showsList: false });
  if (previous && isBlank(previous)) removeFromList((each) => each.id === previous.id);
}

function isBlank({ view, draft }: OpenThread): boolean {
  const { total, state } = view.getState();
  const { title, branch, pinned, archived } = state.summary;
  return total === 0 && !(title || branch || pinned || archived || draft.store.getState().text);
}

/** Hands an update to its thread, if that is on screen or still loading. */
export function deliver(update: AgentUpdate): void {
  for (const thread of new Set([useOnScreen.getState().open, opening])) {
    if (thread?.id === update.threadId) thread.receive(update);
  }
}

/** Reads the thread on screen again, after events were missed. */
export async function reloadThread(): Promise<void> {
  const { open } = useOnScreen.getState();
  try {
    await open?.reload();
  } catch (error) {
    const isDeleted = (error as { code?: string }).code === "usage";
    if (!isDeleted) throw error;
    if (open) await dropDeleted([open.id]);
  }
}

/** The threads that this page has asked to delete. */
export const deletedHere: Set<string> = new Set();

/** If another client has deleted the thread on screen, it says so, and shows what was being typed. */
export async function dropDeleted(ids: string[]): Promise<void> {
  const { open } = useOnScreen.getState();
  if (open && ids.includes(open.id) && !deletedHere.has(open.id) && !isBlank(open)) {
    const deleted = `“${titleOf(open.view.getState().state.summary)}” was deleted elsewhere.`;
    const { text } = open.draft.store.getState();
    if (text.trim()) tell(`${deleted} You had typed: ${text}`);
    else inform(deleted);
  }
  await dropThreads((thread) => ids.includes(thread.id));
}

/** Takes threads off the list, and shows a neighbour if the one on screen is among them. */
export async function dropThreads(isGone: (thread: ThreadSummary) => boolean): Promise<void> {
  removeFromList(isGone);
  const { raceId } = useOnScreen.getState();
  if (!useThreads.getState().threads.some(({ race }) => race?.id === raceId)) useOnScreen.setState({ raceId: null });
  const shown = summaryOnScreen();
  if (!shown || !isGone(shown)) return;
  const current = useThreads.getState().threads.filter((thread) => !thread.archived);
  useOnScreen.getState().open?.draft.abandon();
  useOnScreen.setState({ open: null });
  const next = current.find((thread) => thread.project === shown.project) ?? current[0];
  if (next) await showThread(next.id);
}
