import { create } from "zustand";
import { call, messageOf, type ThreadSummary, type WorktreeStart } from "../backend";
import { plural } from "../controls/format";
import { ask } from "../controls/Question";
import { inform, tell } from "../controls/toasts";
import { newThread } from "../workspace/commands";
import { offerSetup } from "./setupOffers";

/** The thread whose changes are being previewed. If the user `keeps` it, the rest of its race is archived too. */
export const useBringingBack = create<{ thread: ThreadSummary | null; keeps: boolean }>(() => ({
  thread: null,
  keeps: false,
}));

export function bringBack(thread: ThreadSummary | null, keeps = false): void {
  useBringingBack.setState({ thread, keeps });
}

export async function createWorktree(threadId: string, start?: WorktreeStart): Promise<void> {
  await call("worktree_create", { threadId, start });
  offerSetup(threadId, true);
}

export async function newThreadInWorktree(project: string): Promise<void> {
  await createWorktree(await newThread(project));
}

function someOf(paths: string[]): string {
  return `${paths.slice(0, 5).join(", ")}${paths.length > 5 ? " and more" : ""}`;
}

export function mayHaveLost(editedSince: string[]): string {
  return `The project got the changes to ${someOf(editedSince)}, but those lines were edited since, so it may lack some.`;
}

/** What removing the worktree would lose, as a sentence. Null if nothing. */
export async function lossFromRemoving({ id }: ThreadSummary): Promise<string | null> {
  try {
    const { files, editedSince } = await call("worktree_preview", { threadId: id });
    const lacking = files.map((file) => file.path);
    const sentences = [
      lacking.length > 0 &&
        `The worktree has changes to ${plural(lacking.length, "file")} that the project lacks: ${someOf(lacking)}.`,
      editedSince.length > 0 && mayHaveLost(editedSince),
    ];
    return sentences.filter(Boolean).join(" ") || null;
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
      const whereabouts = await call("worktree_remove", { threadId: thread.id, discard: loss !== null });
      // A thread with messages has it in its transcript.
      if (whereabouts && thread.title === "") tell(whereabouts);
      else inform("The worktree is removed.");
    },
  });
}
