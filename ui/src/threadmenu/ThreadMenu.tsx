import {
  Archive,
  ArchiveRestore,
  Braces,
  Copy,
  FileText,
  FolderOpen,
  FolderPlus,
  GitFork,
  LogIn,
  Pencil,
  Pin,
  PinOff,
  RotateCw,
  Trash2,
} from "lucide-react";
import type { JSX, ReactNode } from "react";
import type { ThreadSummary } from "../backend";
import { IS_LOCAL } from "../backend/platform";
import { useAction } from "../controls/actions";
import { Menu, MenuItem, MenuSeparator } from "../controls/Menu";
import { useMenuAction } from "../controls/menus";
import { openSignIn } from "../signin/SignIn";
import { useView } from "../thread/context";
import { copyPath, openFolder } from "../workspace/editor";
import { addFolder } from "../workspace/folders";
import { useOnScreen } from "../workspace/onScreen";
import { restartAgent } from "../workspace/restart";
import { bringBack, removeWorktree } from "../worktree/commands";
import { copyId, exportAs, fork, remove, rename, toggleArchived, togglePinned } from "./commands";

export function ThreadMenu({ thread, children }: { thread: ThreadSummary; children: ReactNode }): JSX.Element {
  const isOpen = useOnScreen((state) => state.open?.id === thread.id);
  return (
    <Menu trigger={children} align="end">
      <MenuItem icon={Pencil} shortcut="F2" onSelect={() => rename(thread)}>
        Rename…
      </MenuItem>
      <MenuItem icon={thread.pinned ? PinOff : Pin} onSelect={() => togglePinned(thread)}>
        {thread.pinned ? "Unpin" : "Pin"}
      </MenuItem>
      <MenuItem icon={thread.archived ? ArchiveRestore : Archive} onSelect={() => toggleArchived(thread)}>
        {thread.archived ? "Unarchive" : "Archive"}
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={GitFork} disabled={thread.activity !== "idle"} onSelect={() => fork(thread)}>
        Fork…
      </MenuItem>
      <MenuItem icon={FolderPlus} disabled={thread.activity !== "idle"} onSelect={() => addFolder(thread.id)}>
        Add a folder…
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={FileText} onSelect={() => exportAs(thread, "markdown")}>
        Export as Markdown…
      </MenuItem>
      <MenuItem icon={Braces} onSelect={() => exportAs(thread, "json")}>
        Export as JSON…
      </MenuItem>
      <MenuItem icon={Copy} onSelect={() => copyId(thread)}>
        Copy the thread's id
      </MenuItem>
      <MenuItem icon={Copy} onSelect={() => copyPath(thread.cwd)}>
        Copy the folder's path
      </MenuItem>
      {IS_LOCAL && (
        <MenuItem icon={FolderOpen} onSelect={() => openFolder(thread.id)}>
          Open the folder
        </MenuItem>
      )}
      <MenuSeparator />
      {isOpen && thread.model && (
        <MenuItem icon={LogIn} onSelect={openSignIn}>
          Sign in…
        </MenuItem>
      )}
      <MenuItem icon={RotateCw} onSelect={() => restartAgent(thread)}>
        Restart agent
      </MenuItem>
      <MenuItem icon={Trash2} danger onSelect={() => remove(thread)}>
        Delete…
      </MenuItem>
    </Menu>
  );
}

/** The same for the palette, and the thread on screen. */
export function ThreadActions(): null {
  const thread = useView((view) => view.state.summary);
  const { pinned, archived, branch } = thread;
  useAction({ id: "thread.rename", title: "Rename this thread…", shortcut: "F2" }, () => rename(thread));
  useAction({ id: "thread.pin", title: `${pinned ? "Unpin" : "Pin"} this thread` }, () => togglePinned(thread));
  useAction({ id: "thread.archive", title: `${archived ? "Unarchive" : "Archive"} this thread` }, () =>
    toggleArchived(thread),
  );
  const isIdle = thread.activity === "idle";
  useAction({ id: "thread.fork", title: "Fork this thread…" }, isIdle ? () => fork(thread) : undefined);
  useAction(
    { id: "thread.addFolder", title: "Add a folder to this thread…" },
    isIdle ? () => addFolder(thread.id) : undefined,
  );
  useMenuAction("thread.exportMarkdown", () => exportAs(thread, "markdown"));
  useMenuAction("thread.exportJson", () => exportAs(thread, "json"));
  useAction({ id: "thread.copyId", title: "Copy the thread's id" }, () => copyId(thread));
  useAction({ id: "thread.restart", title: "Restart the agent" }, () => restartAgent(thread));
  useAction({ id: "thread.delete", title: "Delete this thread…" }, () => remove(thread));
  useAction(
    { id: "worktree.bringBack", title: "Bring the worktree's changes back…" },
    branch ? () => bringBack(thread) : undefined,
  );
  useAction(
    { id: "worktree.remove", title: "Remove the worktree…" },
    branch ? () => removeWorktree(thread) : undefined,
  );
  return null;
}
