import { useEffect, useState } from "react";
import { call, type EntryDetail } from "../backend";
import { useThread } from "../thread/context";

/** The large parts of an entry, read again whenever `revision` changes. The last ones stay meanwhile. */
export function useDetail(entryId: number, revision: number, whole = false): EntryDetail | null {
  const threadId = useThread().id;
  const [detail, setDetail] = useState<EntryDetail | null>(null);
  useEffect(() => {
    if (revision === 0) return;
    let wanted = true;
    void call("entry_detail", { threadId, entryId, whole }).then((fresh) => wanted && setDetail(fresh));
    return () => {
      wanted = false;
    };
  }, [threadId, entryId, revision, whole]);
  return detail;
}
