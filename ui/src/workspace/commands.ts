// Adding and removing projects and threads.

import { call, type Project, type ThreadSummary } from "../backend";
import { focusComposer } from "../thread/focus";
import { pickFolder } from "./folders";
import { deletedHere, dropThreads, showThread } from "./navigation";
import { useOnScreen } from "./onScreen";
import { refreshProjects } from "./projects";
import { refreshThreads } from "./threads";

/** Returns the thread's id. */
export async function newThread(cwd: string, model?: string): Promise<string> {
  await useOnScreen.getState().open?.draft.save();
  const { id } = await call("thread_create", { cwd, model });
  await showThread(id);
  focusComposer();
  return id;
}

export async function openProject(): Promise<void> {
  const folder = await pickFolder("Open a project");
  if (folder) await newThread(folder);
}

export async function locateProject({ path, name }: Project): Promise<void> {
  const to = await pickFolder(`Where is ${name} now?`);
  if (!to) return;
  await call("project_move", { path, to });
  await Promise.all([refreshProjects(), refreshThreads()]);
}

export async function tryDemo(): Promise<void> {
  await newThread((await call("project_sample", {})).path, "acp:demo");
}

export async function deleteThread(thread: ThreadSummary, atAgent: boolean): Promise<void> {
  deletedHere.add(thread.id);
  await call("thread_delete", { threadId: thread.id, atAgent });
  await dropThreads((each) => each.id === thread.id);
}

export async function forgetProject(path: string): Promise<void> {
  await call("project_forget", { path });
  await dropThreads((thread) => thread.project === path);
  await refreshProjects();
}
