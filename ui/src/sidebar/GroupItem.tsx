import { ChevronRight, Ellipsis, FolderSearch, GitBranchPlus, Plus, TriangleAlert, X } from "lucide-react";
import type { JSX } from "react";
import { IconButton } from "../controls/IconButton";
import { Menu, MenuItem, MenuSeparator, openMenuWithin } from "../controls/Menu";
import { shortcutOf } from "../controls/menus";
import { forgetProject, locateProject, newThread } from "../workspace/commands";
import { newThreadInWorktree } from "../worktree/commands";
import type { Group } from "./rows";

type Props = { group: Group; isOpen: boolean; onToggle: () => void };

export function GroupItem({ group: { title, project }, isOpen, onToggle }: Props): JSX.Element {
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the same menu has a button
    <div className="project" onContextMenu={openMenuWithin}>
      <button
        type="button"
        className="project-name"
        data-row
        title={project?.path}
        aria-expanded={isOpen}
        onClick={onToggle}
      >
        <ChevronRight className="chevron" />
        <span className="clipped">{title}</span>
        {project?.missing && <TriangleAlert className="warn" role="img" aria-label="Its folder is gone" />}
      </button>
      {project && (
        <>
          <Menu
            trigger={<IconButton icon={Ellipsis} label={`Actions for the project ${title}`} className="on-hover" />}
          >
            <MenuItem
              icon={GitBranchPlus}
              shortcut={shortcutOf("thread.newInWorktree")}
              disabled={!project.git}
              onSelect={() => newThreadInWorktree(project.path)}
            >
              New thread in a worktree
            </MenuItem>
            <MenuSeparator />
            <MenuItem icon={FolderSearch} onSelect={() => locateProject(project)}>
              The folder has moved…
            </MenuItem>
            <MenuItem icon={X} onSelect={() => forgetProject(project.path)}>
              Take off the list
            </MenuItem>
          </Menu>
          <IconButton
            icon={Plus}
            label={`New thread in ${title}`}
            shortcut={shortcutOf("thread.new")}
            data-testid="new-thread"
            onClick={() => newThread(project.path)}
          />
        </>
      )}
    </div>
  );
}
