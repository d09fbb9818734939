// Which of the thread's files have nothing left to commit.

import { createContext, useMemo } from "react";
import { type ChangedFile, call } from "../backend";
import { useGitRevision } from "../branch/usePosition";
import { usePolled } from "../controls/usePolled";
import { useRestingVersion, useThread } from "../thread/context";

export const Committed = createContext<ReadonlySet<string>>(new Set());

/** Without `files`, nothing is asked and none is committed. */
export function useCommitted(files: ChangedFile[] | undefined): ReadonlySet<string> {
  const threadId = useThread().id;
  const version = `${useRestingVersion()} ${useGitRevision()} ${files?.map(({ id }) => id)}`;
  // The commit's dialog tells of an error.
  const { value } = usePolled(
    async () => (files?.length ? (await call("commit_preview", { threadId })).committed : []),
    version,
  );
  return useMemo(() => new Set(value), [value]);
}
