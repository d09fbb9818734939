import { useCallback, useEffect, useMemo, useState } from "react";
import { type ChangedFile, call, messageOf, type Scope } from "../backend";
import { RUNNING, useRestingVersion, useThread } from "../thread/context";

type Files = {
  files: ChangedFile[] | undefined;
  error: string | null;
  markSeen: (file: ChangedFile) => Promise<void>;
  refresh: () => void;
};

const LIST_EVERY_MS = 1000;
/** A large project is listed less often, so that looking takes at most about a fifth of the time. */
const PAUSE_FOR_EACH_MS = 4;

/** The scope's files as the disk has them. They are followed while a turn runs. */
export function useFiles(scope: Scope, fetches?: number): Files {
  const threadId = useThread().id;
  const version = useRestingVersion();
  const [listed, setListed] = useState<ChangedFile[]>();
  // Kept apart, because a list requested before a file was seen would mark it as unseen again.
  const [seenIds, setSeenIds] = useState<ReadonlySet<string>>(new Set());
  const [error, setError] = useState<string | null>(null);
  const [refreshes, setRefreshes] = useState(0);
  const refresh = useCallback(() => setRefreshes((count) => count + 1), []);

  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    async function list(): Promise<void> {
      const began = performance.now();
      try {
        const fresh = await call("changes_list", { threadId, scope });
        if (!isWanted) return;
        setListed((known) => (JSON.stringify(known) === JSON.stringify(fresh) ? known : fresh));
        setError(null);
      } catch (failure) {
        if (!isWanted) return;
        setError(messageOf(failure));
      }
      const pause = Math.max(LIST_EVERY_MS, PAUSE_FOR_EACH_MS * (performance.now() - began));
      if (version === RUNNING && scope.type !== "remote") timer = window.setTimeout(list, pause);
    }
    void list();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [threadId, scope, version, refreshes, fetches]);

  // The user may have edited the files, or used git, in another window, and may look back without a click.
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const panel = document.querySelector<HTMLElement>(".panel");
    window.addEventListener("focus", refresh, { signal });
    panel?.addEventListener("pointerenter", refresh, { signal });
    panel?.addEventListener(
      "focusin",
      ({ relatedTarget }) => panel.contains(relatedTarget as Node | null) || refresh(),
      { signal },
    );
    return () => listening.abort();
  }, [refresh]);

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

  return { files, error, markSeen, refresh };
}
