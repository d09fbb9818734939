// Keeping and reverting a file's change, whole or by hunk.

import { call, type Pick, type Scope } from "../backend";
import { previewRevert } from "../changes/RevertDialog";
import { isOfGit } from "../changes/store";
import { inform } from "../controls/toasts";
import { useIsIdle, useThread } from "../thread/context";
import { hunkCount, isUnread, type Part } from "./outline";

export const KEEP = "Alt+K";
export const REVERT = "Alt+R";

/** Without a hunk, it is for the whole file. */
type Verdict = (hunk?: number) => Promise<void>;

/** What can be done with a file now. Nothing can while the diff on screen is of an earlier change. `isFinal` if it can never be reverted from here. */
export type VerdictsOn = (part: Part) => { keep?: Verdict; revert?: Verdict; isFinal: boolean };

/** A folded file may not have been read. Keeping a hunk marks its file as seen. */
function mayHoldKept({ file: { id, mark }, compared }: Part): boolean {
  return mark === "kept" || (compared?.id === id ? compared.keptHunks.length > 0 : mark !== "unseen");
}

export function useVerdicts(
  scope: Scope,
  onStale: () => void,
  onKept: (part: Part, hunk?: number) => void,
): VerdictsOn {
  const threadId = useThread().id;
  const isIdle = useIsIdle();
  const isFinal = isOfGit(scope);
  return (part) => {
    const { id, path, status } = part.file;
    if (status === "reverted" || isUnread(part)) return { isFinal };
    const pick = (hunk?: number): Pick => ({
      id,
      path,
      hunks: hunk === undefined || hunkCount(part) === 0 ? undefined : [hunk],
    });

    async function keep(hunk?: number): Promise<void> {
      await call("changes_keep", { threadId, scope, files: [pick(hunk)] }).finally(onStale);
      onKept(part, hunk);
    }

    async function revert(hunk?: number): Promise<void> {
      const only = pick(hunk);
      const askFirst = (): void => previewRevert({ threadId, scope, purpose: "revert", only });
      if (!only.hunks && mayHoldKept(part)) return askFirst();
      const [outcome] = await call("changes_revert", { threadId, scope, files: [only] }).finally(onStale);
      if (outcome?.why) askFirst();
      else if (outcome?.status === "alreadyThere") inform(`Nothing to revert: ${path} no longer has this change.`);
    }

    return { keep, revert: isIdle && !isFinal ? revert : undefined, isFinal };
  };
}
