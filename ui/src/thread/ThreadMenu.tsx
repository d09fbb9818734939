import { Pencil, RotateCw, Trash2 } from "lucide-react";
import type { JSX, ReactNode } from "react";
import { deleteThread, useApp } from "../app/store";
import { call, type ThreadSummary } from "../backend";
import { Menu, MenuItem, MenuSeparator } from "../controls/Menu";
import { ask } from "../controls/Question";

export function ThreadMenu({ thread, children }: { thread: ThreadSummary; children: ReactNode }): JSX.Element {
  return (
    <Menu trigger={children} align="end">
      <MenuItem icon={Pencil} onSelect={() => rename(thread)}>
        Rename
      </MenuItem>
      <MenuItem icon={RotateCw} onSelect={() => restartAgent(thread)}>
        Restart agent
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={Trash2} danger onSelect={() => remove(thread)}>
        Delete
      </MenuItem>
    </Menu>
  );
}

function rename({ id, title }: ThreadSummary): void {
  ask({
    title: "Rename thread",
    field: { label: "Title", value: title },
    action: "Rename",
    run: ({ text }) => call("thread_rename", { threadId: id, title: text }),
  });
}

function remove(thread: ThreadSummary): void {
  ask({
    title: "Delete this thread?",
    body: `“${thread.title || "New thread"}” is deleted for good. Files in the project stay as they are.`,
    action: "Delete",
    danger: true,
    run: () => deleteThread(thread),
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
