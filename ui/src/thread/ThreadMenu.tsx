import {
  Archive,
  ArchiveRestore,
  Braces,
  Copy,
  FileText,
  LogIn,
  Pencil,
  Pin,
  PinOff,
  RotateCw,
  Trash2,
} from "lucide-react";
import type { JSX, ReactNode } from "react";
import { useMenuAction } from "../app/menus";
import { deleteThread, titleOf, useApp } from "../app/store";
import { inform } from "../app/toasts";
import { call, type ExportFormat, type ThreadSummary } from "../backend";
import { useAction } from "../controls/actions";
import { Menu, MenuItem, MenuSeparator } from "../controls/Menu";
import { ask } from "../controls/Question";
import { openSignIn } from "../signin/SignIn";
import { bringBack, lossFromRemoving, removeWorktree } from "../worktree/commands";
import { useView } from "./context";

export function ThreadMenu({ thread, children }: { thread: ThreadSummary; children: ReactNode }): JSX.Element {
  const isOpen = useApp((app) => app.open?.id === thread.id);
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
      <MenuItem icon={FileText} onSelect={() => save(thread, "markdown")}>
        Export as Markdown…
      </MenuItem>
      <MenuItem icon={Braces} onSelect={() => save(thread, "json")}>
        Export as JSON…
      </MenuItem>
      <MenuItem icon={Copy} onSelect={() => copyId(thread)}>
        Copy the thread's id
      </MenuItem>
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
  useMenuAction("thread.exportMarkdown", () => save(thread, "markdown"));
  useMenuAction("thread.exportJson", () => save(thread, "json"));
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

function togglePinned({ id, pinned }: ThreadSummary): Promise<null> {
  return call("thread_set_pinned", { threadId: id, pinned: !pinned });
}

function toggleArchived({ id, archived }: ThreadSummary): Promise<null> {
  return call("thread_set_archived", { threadId: id, archived: !archived });
}

async function save({ id }: ThreadSummary, format: ExportFormat): Promise<void> {
  const path = await call("save_export", { threadId: id, format });
  if (path) inform(`Saved ${path}`);
}

async function copyId({ id }: ThreadSummary): Promise<void> {
  await navigator.clipboard.writeText(id);
  inform(`Copied ${id}`);
}

function rename({ id, title }: ThreadSummary): void {
  ask({
    title: "Rename thread",
    field: { label: "Title", value: title },
    action: "Rename",
    run: ({ text }) => call("thread_rename", { threadId: id, title: text }),
  });
}

/** A worktree goes with the last thread in it. */
async function remove(thread: ThreadSummary): Promise<void> {
  const isShared = useApp.getState().threads.some(({ id, cwd }) => cwd === thread.cwd && id !== thread.id);
  const takesWorktree = thread.branch !== null && !isShared;
  const loss = takesWorktree ? await lossFromRemoving(thread) : null;
  ask({
    title: "Delete this thread?",
    body: `“${titleOf(thread)}” is deleted for good${takesWorktree ? ", with its worktree" : ""}. ${loss ?? "Files in the project stay as they are."}`,
    checkbox: "Also delete the agent's own copy",
    action: loss ? "Discard changes and delete" : "Delete",
    danger: true,
    async run({ checked }) {
      if (takesWorktree) await call("worktree_remove", { threadId: thread.id, discard: loss !== null });
      await deleteThread(thread, checked);
    },
  });
}

/** One process serves all of a project's threads with that agent, so their turns are at stake too. */
export function restartAgent({ id, cwd, model }: ThreadSummary): void {
  const run = (): Promise<null> => call("agent_restart", { threadId: id });
  const busy = useApp
    .getState()
    .threads.filter((thread) => thread.cwd === cwd && thread.model === model && thread.activity !== "idle");
  if (busy.length === 0) return void run();
  ask({
    title: "Restart the agent?",
    body: `This ends the running turn of ${busy.map((thread) => `“${thread.title}”`).join(", ")}. What was said so far is kept.`,
    action: "Restart",
    danger: true,
    run,
  });
}
