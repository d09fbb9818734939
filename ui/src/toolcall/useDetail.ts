import { useEffect, useRef, useState } from "react";
import { callInParts, type EntryDetail } from "../backend";
import { report } from "../controls/toasts";
import { useThread } from "../thread/context";

export const NO_DETAIL: EntryDetail = { input: [], output: [], diffs: [], screen: null, truncated: false };

/** It is at least as new as the entry's `revision` given here. */
type Detail = EntryDetail & { revision: number };

/** The large parts of an entry, read again whenever `revision` changes. The last ones stay meanwhile. */
export function useDetail(entryId: number, revision: number, whole = false): Detail | null {
  const threadId = useThread().id;
  const [detail, setDetail] = useState<Detail | null>(null);
  const reading = useRef<Promise<unknown>>(Promise.resolve());
  useEffect(() => {
    if (revision === 0) return;
    let wanted = true;
    // One read at a time, and only the latest: a command's output can change faster than it is read.
    const read = async (): Promise<unknown> =>
      wanted && setDetail({ ...(await callInParts("entry_detail", { threadId, entryId, whole })), revision });
    const next = reading.current.then(read);
    reading.current = Promise.allSettled([next]);
    next.catch((error) => wanted && report(error));
    return () => {
      wanted = false;
    };
  }, [threadId, entryId, revision, whole]);
  return detail;
}
