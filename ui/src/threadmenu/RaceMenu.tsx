// What can be done to all of a race's threads at once.

import { Archive, ArchiveRestore, Square, Trash2 } from "lucide-react";
import type { JSX, ReactNode } from "react";
import { useShallow } from "zustand/shallow";
import { call, type ThreadSummary } from "../backend";
import { plural } from "../controls/format";
import { Menu, MenuItem, MenuSeparator } from "../controls/Menu";
import { ask } from "../controls/Question";
import { deleteThread } from "../workspace/commands";
import { useThreads } from "../workspace/threads";
import { hasWorktreeAlone } from "./commands";

export function RaceMenu({ raceId, children }: { raceId: string; children: ReactNode }): JSX.Element {
  const threads = useThreads(useShallow((state) => state.threads.filter(({ race }) => race?.id === raceId)));
  const atWork = threads.filter((thread) => thread.activity !== "idle");
  const isArchived = threads.every((thread) => thread.archived);
  const stop = (): Promise<unknown> => Promise.all(atWork.map(({ id }) => call("agent_cancel", { threadId: id })));
  const shelve = (): Promise<unknown> =>
    Promise.all(threads.map(({ id }) => call("thread_set_archived", { threadId: id, archived: !isArchived })));
  return (
    <Menu trigger={children} align="end">
      <MenuItem icon={Square} disabled={atWork.length === 0} onSelect={stop}>
        Stop all
      </MenuItem>
      <MenuItem icon={isArchived ? ArchiveRestore : Archive} onSelect={shelve}>
        {isArchived ? "Unarchive" : "Archive"} the race
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={Trash2} danger disabled={atWork.length > 0} onSelect={() => remove(threads)}>
        Delete the race…
      </MenuItem>
    </Menu>
  );
}

function remove(threads: ThreadSummary[]): void {
  ask({
    title: "Delete this race?",
    body: `This deletes its ${plural(threads.length, "thread")} for good, and their worktrees after 7 days, with all that you have not kept. Files in the project stay as they are.`,
    action: "Delete",
    danger: true,
    async run() {
      for (const thread of threads) {
        if (hasWorktreeAlone(thread)) await call("worktree_remove", { threadId: thread.id, discard: true });
        await deleteThread(thread, false);
      }
    },
  });
}
