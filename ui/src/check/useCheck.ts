import { create } from "zustand";
import { type CheckStatus, call } from "../backend";
import { usePolled } from "../controls/usePolled";
import { useRestingVersion, useThread } from "../thread/context";
import { openDialog } from "../workspace/requests";

const LOOK_EVERY_MS = 1500;

const useRevision = create(() => 0);

/** For after the check was set up, started or stopped here. */
export function followCheck(): void {
  useRevision.setState((revision) => revision + 1, true);
}

export function useCheck(): { status: CheckStatus | undefined; error: string | null; run: () => Promise<void> } {
  const threadId = useThread().id;
  const version = `${useRestingVersion()} ${useRevision()}`;
  const { value: status, error } = usePolled(() => call("check_status", { threadId }), version, LOOK_EVERY_MS);
  async function run(): Promise<void> {
    if (!status?.command) return openDialog("check");
    await call("check_run", { threadId }).finally(followCheck);
  }
  return { status, error, run };
}

export type Verdict = "none" | "unchecked" | "running" | "passed" | "failed" | "stopped" | "stale";

export function verdictOf({ command, runningSince, last, stale }: CheckStatus): Verdict {
  if (runningSince !== null) return "running";
  if (command === null) return "none";
  if (last === null) return "unchecked";
  return stale === null ? last.outcome : "stale";
}
