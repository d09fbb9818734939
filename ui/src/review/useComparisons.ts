import { useEffect, useState } from "react";
import { type ChangedFile, callInParts, messageOf, type Scope } from "../backend";
import { whileWanted } from "../controls/whileWanted";
import { useThread } from "../thread/context";
import type { Compared } from "./outline";

type Comparisons = {
  /** By path. */
  comparisons: ReadonlyMap<string, Compared>;
  /** Reads this file's diff, unless another is being read: a fast scroll must not queue one for each file passed. */
  read: (file: ChangedFile) => void;
  noteKept: (path: string, hunk: number) => void;
};

export function useComparisons(scope: Scope): Comparisons {
  const threadId = useThread().id;
  const [comparisons, setComparisons] = useState<ReadonlyMap<string, Compared>>(new Map());
  const [reading, setReading] = useState<ChangedFile>();

  useEffect(() => {
    if (!reading) return;
    const { id, path } = reading;
    function take(compared: Omit<Compared, "id">): void {
      setComparisons((known) => new Map(known).set(path, { ...compared, id }));
      setReading(undefined);
    }
    return whileWanted(callInParts("changes_compare", { threadId, scope, file: { id, path } }), take, (error) =>
      take({ diff: null, notes: [], keptHunks: [], error: messageOf(error) }),
    );
  }, [threadId, scope, reading]);

  function noteKept(path: string, hunk: number): void {
    setComparisons((known) => {
      const compared = known.get(path);
      return compared ? new Map(known).set(path, { ...compared, keptHunks: [...compared.keptHunks, hunk] }) : known;
    });
  }

  // A copy, since the same file again right after its diff came would look like no change, and nothing would be read.
  const read = (file: ChangedFile): void => setReading((now) => now ?? { ...file });

  return { comparisons, read, noteKept };
}
