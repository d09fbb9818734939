import { create } from "zustand";
import { type BranchPosition, call } from "../backend";
import { usePolled } from "../controls/usePolled";
import { useRestingVersion, useThread } from "../thread/context";
import { usePanel } from "../workspace/panel";

export const useGitRevision = create(() => 0);

/** For after git or the forge has changed. All that shows them asks again. */
export function followGit(): void {
  useGitRevision.setState((revision) => revision + 1, true);
}

/** Null outside a repository. */
export function usePosition(everyMs?: number): { position: BranchPosition | null | undefined; error: string | null } {
  const threadId = useThread().id;
  const version = `${useRestingVersion()} ${useGitRevision()} ${usePanel((panel) => panel.tab)}`;
  const { value: position, error } = usePolled(() => call("branch_status", { threadId }), version, everyMs);
  return { position, error };
}
