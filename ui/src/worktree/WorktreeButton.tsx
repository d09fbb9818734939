import { GitBranch, GitMerge, Trash2 } from "lucide-react";
import type { JSX } from "react";
import { Menu, MenuItem } from "../controls/Menu";
import { useView } from "../thread/context";
import { bringBack, removeWorktree } from "./commands";

/** For the header of a thread that has a worktree. */
export function WorktreeButton(): JSX.Element | null {
  const thread = useView((view) => view.state.summary);
  if (!thread.branch) return null;
  const trigger = (
    <button type="button" className="quiet" data-testid="worktree" title={thread.cwd}>
      <GitBranch /> {thread.branch}
    </button>
  );
  return (
    <Menu trigger={trigger} align="end">
      <MenuItem icon={GitMerge} onSelect={() => bringBack(thread)}>
        Bring changes back…
      </MenuItem>
      <MenuItem icon={Trash2} onSelect={() => removeWorktree(thread)}>
        Remove the worktree…
      </MenuItem>
    </Menu>
  );
}
