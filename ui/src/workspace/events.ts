// Keeps the list of threads, and the thread on screen, in step with the core's events.

import { type AgentUpdate, type Connection, call, type Events, on } from "../backend";
import { tell } from "../controls/toasts";
import { isConnected, useConnection } from "./connection";
import { deliver, dropDeleted, reloadThread, showThread } from "./navigation";
import { refreshProjects } from "./projects";
import { addToList, addUnlessBlank, refreshThreads } from "./threads";

export async function listenToCore(): Promise<void> {
  await Promise.all([
    on("agent-update", onAgentUpdate),
    on("news", onListUpdate),
    on("show-thread", showThread),
    on("missed", catchUp),
    on("roll-call", () => call("connection_status", {})),
    on("connection", onConnection),
  ]);
  void call("connection_status", {}).then(onConnection);
}

async function onConnection(connection: Connection): Promise<void> {
  const isBack = !isConnected() && connection.status === "connected";
  useConnection.setState({ connection });
  if (connection.status === "connected") for (const notice of connection.notices) tell(notice);
  if (isBack) await catchUp();
}

async function catchUp(): Promise<void> {
  await Promise.all([reloadThread(), refreshProjects(), refreshThreads()]);
}

function onAgentUpdate(update: AgentUpdate): void {
  deliver(update);
  for (const change of update.changes) {
    if (change.type === "state") addUnlessBlank(change.state.summary);
  }
}

async function onListUpdate({ threads, deleted, summons }: Events["news"]): Promise<void> {
  addToList(threads);
  if (deleted.length > 0) await dropDeleted(deleted);
  if (summons?.threadId) await showThread(summons.threadId);
}
