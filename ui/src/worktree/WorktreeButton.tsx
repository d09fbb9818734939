import { GitBranch, GitMerge, Play, Trash2 } from "lucide-react";
import { type JSX, useEffect } from "react";
import { call } from "../backend";
import { Menu, MenuItem } from "../controls/Menu";
import { useView } from "../thread/context";
import { bringBack, removeWorktree } from "./commands";
import { runSetup } from "./setupOffers";

/** For the header of a thread that has a worktree. */
export function WorktreeButton(): JSX.Element | null {
  const thread = useView((view) => view.state.summary);
  const isAtRest = useView((view) => view.state.turn.phase === "idle" && view.state.summary.branch !== null);
  // The agent may have renamed the branch in its turn, and the user in another window.
  useEffect(() => {
    if (!isAtRest) return;
    const follow = (): void => void call("worktree_follow_branch", { threadId: thread.id });
    follow();
    window.addEventListener("focus", follow);
    return () => window.removeEventListener("focus", follow);
  }, [thread.id, isAtRest]);
  if (!thread.branch) return null;
  const trigger = (
    <button
      type="button"
      className="quiet worktree-button"
      data-testid="worktree"
      title={`${thread.branch} in ${thread.cwd}`}
    >
      <GitBranch /> <span className="clipped branch-name">{thread.branch}</span>
    </button>
  );
  return (
    <Menu trigger={trigger} align="end">
      <MenuItem icon={GitMerge} onSelect={() => bringBack(thread)}>
        Bring changes back…
      </MenuItem>
      <MenuItem icon={Play} onSelect={() => runSetup(thread.id)}>
        Run the project's setup
      </MenuItem>
      <MenuItem icon={Trash2} onSelect={() => removeWorktree(thread)}>
        Remove the worktree…
      </MenuItem>
    </Menu>
  );
}
