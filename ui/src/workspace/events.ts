// Keeps the list of threads, and the thread on screen, in step with the core's events.

import { type AgentUpdate, type Events, on } from "../backend";
import { deliver, dropThreads, showThread } from "./navigation";
import { addToList, addUnlessBlank } from "./threads";

export async function listenToCore(): Promise<void> {
  await Promise.all([on("agent-update", onAgentUpdate), on("news", onListUpdate), on("show-thread", showThread)]);
}

function onAgentUpdate(update: AgentUpdate): void {
  deliver(update);
  for (const change of update.changes) {
    if (change.type === "state") addUnlessBlank(change.state.summary);
  }
}

async function onListUpdate({ threads, deleted, summons }: Events["news"]): Promise<void> {
  addToList(threads);
  if (deleted.length > 0) await dropThreads((thread) => deleted.includes(thread.id));
  if (summons?.threadId) await showThread(summons.threadId);
}
