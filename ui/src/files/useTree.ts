// The folders that are unfolded, and what is in them. A folder is read when it is unfolded.

import { useEffect, useMemo } from "react";
import { create } from "zustand";
import { call, type FolderEntry, messageOf } from "../backend";
import { usePolled } from "../controls/usePolled";
import { useRestingVersion, useThread } from "../thread/context";

const LOOK_EVERY_MS = 3000;

/** A folder's path ends in a slash. */
export type TreeRow = FolderEntry & { path: string; depth: number; isOpen: boolean; problem?: string };

type Listings = Record<string, FolderEntry[] | string>;

/** By thread. It outlasts the panel. */
const useUnfolded = create<Record<string, string[] | undefined>>(() => ({}));

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
}

export function useTree(shown: string | undefined): {
  rows: TreeRow[];
  problem?: string;
  toggle: (path: string) => void;
} {
  const threadId = useThread().id;
  const unfolded = useUnfolded((all) => all[threadId]);
  const open = ["", ...(unfolded ?? [])];
  async function list(): Promise<Listings> {
    const listing = (folder: string): Promise<FolderEntry[] | string> =>
      call("files_list", { threadId, folder }).catch(messageOf);
    return Object.fromEntries(await Promise.all(open.map(async (folder) => [folder, await listing(folder)])));
  }
  const { value: listings } = usePolled(list, `${useRestingVersion()} ${open.join("\0")}`, LOOK_EVERY_MS);

  useEffect(() => {
    if (!shown || /^([A-Za-z]:)?[\\/]/.test(shown)) return;
    useUnfolded.setState((all) => ({ [threadId]: [...new Set([...(all[threadId] ?? []), ...foldersOf(shown)])] }));
  }, [threadId, shown]);

  function toggle(path: string): void {
    const others = (unfolded ?? []).filter((folder) => !folder.startsWith(path));
    useUnfolded.setState({ [threadId]: unfolded?.includes(path) ? others : [...others, path] });
  }

  const rows = useMemo(() => {
    function rowsIn(folder: string, depth: number, isIgnored: boolean): TreeRow[] {
      const entries = listings?.[folder];
      return (typeof entries === "object" ? entries : []).flatMap((entry) => {
        const path = folder + entry.name + (entry.isFolder ? "/" : "");
        const isOpen = unfolded?.includes(path) ?? false;
        const inside = isOpen ? listings?.[path] : undefined;
        const problem = typeof inside === "string" ? inside : undefined;
        const row = { ...entry, isIgnored: isIgnored || entry.isIgnored, path, depth, isOpen, problem };
        return isOpen ? [row, ...rowsIn(path, depth + 1, row.isIgnored)] : [row];
      });
    }
    return rowsIn("", 0, false);
  }, [listings, unfolded]);
  const top = listings?.[""];
  return { rows, toggle, problem: typeof top === "string" ? top : undefined };
}
