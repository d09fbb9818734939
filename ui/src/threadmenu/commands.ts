// What can be done to a thread, from its menu or the palette.

import { call, type ExportFormat, type ThreadSummary } from "../backend";
import { ask } from "../controls/Question";
import { inform } from "../controls/toasts";
import { deleteThread } from "../workspace/commands";
import { showThread } from "../workspace/navigation";
import { titleOf, useThreads } from "../workspace/threads";
import { lossFromRemoving } from "../worktree/commands";

export function togglePinned({ id, pinned }: ThreadSummary): Promise<null> {
  return call("thread_set_pinned", { threadId: id, pinned: !pinned });
}

export function toggleArchived({ id, archived }: ThreadSummary): Promise<null> {
  return call("thread_set_archived", { threadId: id, archived: !archived });
}

export async function exportAs({ id }: ThreadSummary, format: ExportFormat): Promise<void> {
  const path = await call("save_export", { threadId: id, format });
  if (path) inform(`Saved ${path}`);
}

export async function copyId({ id }: ThreadSummary): Promise<void> {
  await navigator.clipboard.writeText(id);
  inform(`Copied ${id}`);
}

export function rename({ id, title }: ThreadSummary): void {
  ask({
    title: "Rename thread",
    field: { label: "Title", value: title },
    action: "Rename",
    run: ({ text }) => call("thread_rename", { threadId: id, title: text }),
  });
}

export async function fork({ id: threadId }: ThreadSummary): Promise<void> {
  const { keepsMemory, keepsMemoryInWorktree, canHaveWorktree } = await call("thread_fork_preview", { threadId });
  const memory = keepsMemory
    ? `The agent keeps all that it remembers${keepsMemoryInWorktree || !canHaveWorktree ? "" : ", but in a worktree it gets only a digest"}.`
    : "This agent cannot copy its memory, so it gets only a digest of the conversation.";
  ask({
    title: "Fork this thread?",
    body: `A new thread goes on from here, and this one stays as it is. ${memory}`,
    checkbox: canHaveWorktree ? "In a new worktree, with the files as they are now" : undefined,
    action: "Fork",
    run: async ({ checked }) => showThread((await call("thread_fork", { threadId, worktree: checked })).id),
  });
}

/** A worktree goes with the last thread in it. */
export function hasWorktreeAlone({ id, cwd, branch }: ThreadSummary): boolean {
  return branch !== null && !useThreads.getState().threads.some((other) => other.cwd === cwd && other.id !== id);
}

export async function remove(thread: ThreadSummary): Promise<void> {
  const takesWorktree = hasWorktreeAlone(thread);
  const loss = takesWorktree ? await lossFromRemoving(thread) : null;
  ask({
    title: "Delete this thread?",
    body: `“${titleOf(thread)}” is deleted for good${takesWorktree ? ", and its worktree after 7 days" : ""}. ${loss ?? "Files in the project stay as they are."}`,
    checkbox: "Also delete the agent's own copy",
    action: loss ? "Discard changes and delete" : "Delete",
    danger: true,
    async run({ checked }) {
      if (takesWorktree) await call("worktree_remove", { threadId: thread.id, discard: loss !== null });
      await deleteThread(thread, checked);
    },
  });
}
