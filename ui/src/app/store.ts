// Projects, threads and agents, and which thread is on screen.

import { create } from "zustand";
import { type AgentList, type AgentUpdate, call, on, type Project, type ThreadSummary } from "../backend";
import { OpenThread } from "../thread/OpenThread";

type AppState = {
  started: boolean;
  projects: Project[];
  threads: ThreadSummary[];
  /** Null until the login shell has answered. */
  agents: AgentList | null;
  open: OpenThread | null;
};

export const useApp = create<AppState>(() => ({ started: false, projects: [], threads: [], agents: null, open: null }));

/** Counts requests to show a thread, so that a slow one cannot replace a later one. */
let showing = 0;
let opening: OpenThread | null = null;

export async function start(): Promise<void> {
  await on("agent-update", receive);
  try {
    const { projects, threads, lastThreadId } = await call("app_start", {});
    useApp.setState({ projects, threads });
    if (lastThreadId) await showThread(lastThreadId);
  } finally {
    useApp.setState({ started: true });
  }
  window.addEventListener("focus", () => void Promise.all([refreshThreads(), refreshAgents()]));
  await refreshAgents();
}

function receive(update: AgentUpdate): void {
  for (const thread of new Set([useApp.getState().open, opening])) {
    if (thread?.id === update.threadId) thread.receive(update);
  }
  for (const change of update.changes) {
    if (change.type === "state") remember(change.state.summary);
  }
}

function remember(summary: ThreadSummary): void {
  const { threads, open } = useApp.getState();
  const others = threads.filter((thread) => thread.id !== summary.id);
  if (!summary.title && others.length === threads.length && open?.id !== summary.id) return;
  useApp.setState({ threads: [summary, ...others].sort((a, b) => b.updatedAt - a.updatedAt) });
}

export async function refreshAgents(): Promise<void> {
  useApp.setState({ agents: await call("agents_list", {}) });
}

export async function refreshThreads(): Promise<void> {
  const { projects, threads } = await call("app_start", {});
  // Projects keep their places while the window is open.
  const known = useApp.getState().projects.map((project) => project.path);
  projects.sort((a, b) => known.indexOf(a.path) - known.indexOf(b.path));
  useApp.setState({ projects, threads });
  const open = useApp.getState().open;
  if (open) remember(open.view.getState().state.summary);
}

export async function showThread(threadId: string): Promise<void> {
  const [request, previous] = [++showing, useApp.getState().open];
  if (previous?.id === threadId) return;
  await previous?.draft.save();
  const thread = new OpenThread(threadId);
  opening = thread;
  await thread.load();
  if (request !== showing) return;
  useApp.setState({ open: thread });
  remember(thread.view.getState().state.summary);
  // A blank thread leaves the sidebar once it is off screen.
  if (previous?.view.getState().total === 0) await refreshThreads();
}

export async function newThread(cwd: string, model?: string): Promise<void> {
  await useApp.getState().open?.draft.save();
  await showThread((await call("thread_create", { cwd, model })).id);
  await refreshThreads();
  document.getElementById("composer")?.focus();
}

export async function openProject(): Promise<void> {
  const folder = await call("pick_folder", {});
  if (folder) await newThread(folder);
}

export async function tryDemo(): Promise<void> {
  await newThread((await call("project_sample", {})).path, "acp:demo");
}

export async function deleteThread(thread: ThreadSummary): Promise<void> {
  await call("thread_delete", { threadId: thread.id });
  await leave((shown) => shown.id === thread.id, thread.cwd);
}

export async function forgetProject(path: string): Promise<void> {
  await call("project_forget", { path });
  await leave((shown) => shown.cwd === path, path);
}

/** Shows a neighbour if the thread on screen is gone. */
async function leave(isGone: (thread: ThreadSummary) => boolean, cwd: string): Promise<void> {
  const open = useApp.getState().open;
  if (open && isGone(open.view.getState().state.summary)) {
    open.draft.abandon();
    useApp.setState({ open: null });
  }
  await refreshThreads();
  const { threads, open: shown } = useApp.getState();
  const next = threads.find((thread) => thread.cwd === cwd) ?? threads[0];
  if (!shown && next) await showThread(next.id);
}

/** The name that a person knows a dropdown value by. */
export function useModelTitle(model: string | null): string {
  const title = useApp((app) => app.agents?.agents.find((agent) => agent.model === model)?.title);
  return title ?? model?.slice(model.indexOf(":") + 1) ?? "The agent";
}
