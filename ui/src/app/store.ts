// Projects, threads and agents, and which thread is on screen.

import { create } from "zustand";
import { type AgentList, type AgentUpdate, call, type News, on, type Project, type ThreadSummary } from "../backend";
import { OpenThread } from "../thread/OpenThread";

type AppState = {
  projects: Project[];
  /** Newest first. */
  threads: ThreadSummary[];
  /** Null until the login shell has answered. */
  agents: AgentList | null;
  open: OpenThread | null;
};

export const useApp = create<AppState>(() => ({ projects: [], threads: [], agents: null, open: null }));

/** Counts requests to show a thread, so that a slow one cannot replace a later one. */
let showing = 0;
let opening: OpenThread | null = null;
/** What is heard while the list is being read may be newer than the list. */
const heardDuringReads = new Set<ThreadSummary[]>();

export async function follow(): Promise<void> {
  await Promise.all([on("agent-update", receive), on("news", receiveNews), on("show-thread", showThread)]);
}

function receive(update: AgentUpdate): void {
  for (const thread of new Set([useApp.getState().open, opening])) {
    if (thread?.id === update.threadId) thread.receive(update);
  }
  for (const change of update.changes) {
    if (change.type === "state") remember([change.state.summary]);
  }
}

async function receiveNews({ threads, deleted, summons }: News): Promise<void> {
  remember(threads, true);
  if (deleted.length > 0) await leave((thread) => deleted.includes(thread.id));
  if (summons?.threadId) await showThread(summons.threadId);
}

/** A blank thread is listed only while it is on screen. */
function remember(summaries: ThreadSummary[], areListed = false): void {
  const { threads, projects, open } = useApp.getState();
  const ids = new Set(summaries.map((summary) => summary.id));
  const others = threads.filter((thread) => !ids.has(thread.id));
  const isKnown = others.length < threads.length;
  const shown = summaries.filter((summary) => areListed || isKnown || summary.title || open?.id === summary.id);
  if (shown.length === 0) return;
  for (const heard of heardDuringReads) heard.push(...shown);
  useApp.setState({ threads: [...shown, ...others].sort((a, b) => b.updatedAt - a.updatedAt) });
  if (shown.some((thread) => !projects.some(({ path }) => path === thread.project))) void refreshProjects();
}

export async function refreshAgents(): Promise<void> {
  useApp.setState({ agents: await call("agents_list", {}) });
}

export async function refreshProjects(): Promise<void> {
  const projects = await call("projects_list", {});
  // Projects keep their places while the window is open.
  const known = useApp.getState().projects.map((project) => project.path);
  useApp.setState({ projects: projects.sort((a, b) => known.indexOf(a.path) - known.indexOf(b.path)) });
}

export async function refreshThreads(): Promise<void> {
  const heard: ThreadSummary[] = [];
  heardDuringReads.add(heard);
  const threads = await call("threads_list", {}).finally(() => heardDuringReads.delete(heard));
  useApp.setState({ threads });
  const open = useApp.getState().open?.view.getState().state.summary;
  remember([...new Map([...heard, ...(open ? [open] : [])].map((each) => [each.id, each])).values()], true);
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
  remember([thread.view.getState().state.summary]);
  if (previous && isBlank(previous)) forget((each) => each.id === previous.id);
}

function isBlank({ view, draft }: OpenThread): boolean {
  const { total, state } = view.getState();
  return total === 0 && !state.summary.title && !state.summary.branch && !draft.store.getState().text;
}

function forget(isGone: (thread: ThreadSummary) => boolean): void {
  useApp.setState(({ threads }) => ({ threads: threads.filter((thread) => !isGone(thread)) }));
}

export function focusComposer(): void {
  document.getElementById("composer")?.focus();
}

/** Returns the thread's id. */
export async function newThread(cwd: string, model?: string): Promise<string> {
  await useApp.getState().open?.draft.save();
  const { id } = await call("thread_create", { cwd, model });
  await showThread(id);
  focusComposer();
  return id;
}

export async function openProject(): Promise<void> {
  const folder = await call("pick_folder", { title: "Open a project" });
  if (folder) await newThread(folder);
}

export async function locateProject({ path, name }: Project): Promise<void> {
  const to = await call("pick_folder", { title: `Where is ${name} now?` });
  if (!to) return;
  await call("project_move", { path, to });
  await Promise.all([refreshProjects(), refreshThreads()]);
}

export async function tryDemo(): Promise<void> {
  await newThread((await call("project_sample", {})).path, "acp:demo");
}

export async function deleteThread(thread: ThreadSummary, atAgent: boolean): Promise<void> {
  await call("thread_delete", { threadId: thread.id, atAgent });
  await leave((each) => each.id === thread.id);
}

export async function forgetProject(path: string): Promise<void> {
  await call("project_forget", { path });
  await leave((thread) => thread.project === path);
  await refreshProjects();
}

/** Takes threads off the list, and shows a neighbour if the one on screen is among them. */
async function leave(isGone: (thread: ThreadSummary) => boolean): Promise<void> {
  forget(isGone);
  const { open, threads } = useApp.getState();
  const shown = open?.view.getState().state.summary;
  if (!open || !shown || !isGone(shown)) return;
  open.draft.abandon();
  useApp.setState({ open: null });
  const current = threads.filter((thread) => !thread.archived);
  const next = current.find((thread) => thread.project === shown.project) ?? current[0];
  if (next) await showThread(next.id);
}

export function useProject(path: string | undefined): Project | undefined {
  return useApp((app) => app.projects.find((project) => project.path === path));
}

export function titleOf(thread: { title: string }): string {
  return thread.title || "New thread";
}

/** The name that a person knows a dropdown value by. */
export function useModelTitle(model: string | null): string {
  const title = useApp((app) => app.agents?.agents.find((agent) => agent.model === model)?.title);
  return title ?? model?.slice(model.indexOf(":") + 1) ?? "The agent";
}
