import { useEffect, useMemo, useState } from "react";
import { type ChangedFile, call, messageOf, type Scope } from "../backend";
import { whileWanted } from "../controls/whileWanted";
import { useThread, useView } from "../thread/context";

type Files = {
  files: ChangedFile[] | undefined;
  error: string | null;
  markSeen: (file: ChangedFile) => Promise<void>;
  refresh: () => void;
};

/** The scope's files. With `turn`, only those that this `changes` entry lists. */
export function useFiles(scope: Scope, turn: number | undefined): Files {
  const threadId = useThread().id;
  // Every change adds an entry while the thread is idle, so the count of entries says when to list again.
  const version = useView((view) => (view.state.turn.phase === "idle" ? view.total : -1));
  const [listed, setListed] = useState<ChangedFile[]>();
  // Kept apart, because a list requested before a file was seen would mark it as unseen again.
  const [seenIds, setSeenIds] = useState<ReadonlySet<string>>(new Set());
  const [error, setError] = useState<string | null>(null);
  const [refreshes, setRefreshes] = useState(0);

  useEffect(() => {
    async function list(): Promise<ChangedFile[]> {
      const all = await call("changes_list", { threadId, scope });
      if (turn === undefined) return all;
      const ofTurn = await call("changes_list", { threadId, scope: { type: "entry", entryId: turn } });
      const paths = new Set(ofTurn.map(({ path }) => path));
      return all.filter(({ path }) => paths.has(path));
    }
    function show(fresh: ChangedFile[]): void {
      setListed(fresh);
      setError(null);
    }
    return whileWanted(list(), show, (failure) => setError(messageOf(failure)));
  }, [threadId, scope, turn, version, refreshes]);

  const files = useMemo(
    () =>
      listed?.map(
        (each): ChangedFile => (each.mark === "unseen" && seenIds.has(each.id) ? { ...each, mark: "seen" } : each),
      ),
    [listed, seenIds],
  );

  async function markSeen({ id, mark }: ChangedFile): Promise<void> {
    if (mark !== "unseen") return;
    await call("changes_seen", { threadId, id });
    setSeenIds((ids) => new Set(ids).add(id));
  }

  return { files, error, markSeen, refresh: () => setRefreshes((count) => count + 1) };
}
