import { useEffect, useState } from "react";
import { type Blame, type BlamedTurn, callInParts, messageOf, type ViewedFile } from "../backend";
import { whileWanted } from "../controls/whileWanted";
import { seek } from "../search/sought";
import { useRestingVersion } from "../thread/context";
import { showThread } from "../workspace/navigation";
import { uncoverThread } from "../workspace/panel";

type Blamed = {
  /** Lines count from 0. Undefined until the answer is there, and null where no thread wrote the line. */
  turnOf: (line: number) => BlamedTurn | null | undefined;
  error: string | undefined;
};

export function useBlame({ wholePath: path, stamp }: ViewedFile, isWanted: boolean): Blamed {
  const version = useRestingVersion();
  const [answer, setAnswer] = useState<{ stamp: string; blame?: Blame; error?: string }>();
  useEffect(() => {
    if (!isWanted) return;
    return whileWanted(
      callInParts("blame_read", { path }),
      (blame) => setAnswer({ stamp, blame }),
      (error) => setAnswer({ stamp, error: messageOf(error) }),
    );
  }, [path, stamp, version, isWanted]);
  const { blame, error } = answer?.stamp === stamp ? answer : {};
  return { turnOf: (line) => blame && (blame.turns[blame.lines[line]?.turn ?? -1] ?? null), error };
}

export async function showTurn({ threadId, entryId, prompt }: BlamedTurn): Promise<void> {
  // First, so that the thread opens at the prompt.
  seek({ threadId, entryId, nth: 0, terms: [prompt.replace(/…$/, "")] });
  uncoverThread();
  await showThread(threadId);
}
