import { create } from "zustand";
import { call, messageOf, type ThreadSummary, type WorktreeStart } from "../backend";
import { plural } from "../controls/format";
import { ask } from "../controls/Question";
import { inform } from "../controls/toasts";
import { newThread } from "../workspace/commands";
import { offerSetup } from "./setupOffers";

/** The thread whose changes are being previewed. */
export const useBringingBack = create<{ thread: ThreadSummary | null }>(() => ({ thread: null }));

export function bringBack(thread: ThreadSummary | null): void {
  useBringingBack.setState({ thread });
}

export async function createWorktree(threadId: string, start?: WorktreeStart): Promise<void> {
  await call("worktree_create", { threadId, start });
  offerSetup(threadId, true);
}

export async function newThreadInWorktree(project: string): Promise<void> {
  await createWorktree(await newThread(project));
}

/** What removing the worktree would lose, as a sentence. Null if nothing. */
export async function lossFromRemoving({ id }: ThreadSummary): Promise<string | null> {
  try {
    const { files } = await call("worktree_preview", { threadId: id });
    const names = `${files
      .slice(0, 5)
      .map((file) => file.path)
      .join(", ")}${files.length > 5 ? " and more" : ""}`;
    return files.length > 0
      ? `The worktree has changes to ${plural(files.length, "file")} that the project lacks: ${names}.`
      : null;
  } catch (error) {
    return `Tiller cannot tell whether the worktree has changes that the project lacks. ${messageOf(error)}`;
  }
}

export async function removeWorktree(thread: ThreadSummary): Promise<void> {
  const loss = await lossFromRemoving(thread);
  ask({
    title: loss ? "Discard the worktree's changes?" : "Remove the worktree?",
    body: `${loss ?? "The project has all of its changes."} Its folder is set aside for 7 days, and then deleted. The thread goes on in the project.`,
    action: loss ? "Discard and remove" : "Remove",
    danger: loss !== null,
    async run() {
      await call("worktree_remove", { threadId: thread.id, discard: loss !== null });
      inform("The worktree is removed.");
    },
  });
}
