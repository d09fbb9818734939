import { call } from "../backend";
import { ask } from "../controls/Question";
import type { OpenThread } from "../thread/OpenThread";
import { followGit } from "./usePosition";

const MOST_WORDS = 5;

export function suggestedBranch({ view }: OpenThread): string {
  const words =
    view
      .getState()
      .state.summary.title.toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.slice(0, MOST_WORDS).join("-");
}

export function askForBranch(thread: OpenThread): void {
  ask({
    title: "Start a branch here",
    body: "It begins at the last commit, and no file changes.",
    field: { label: "Name", value: suggestedBranch(thread) },
    action: "Start the branch",
    run: ({ text }) => call("branch_start", { threadId: thread.id, name: text }).finally(followGit),
  });
}
