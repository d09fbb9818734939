// A contender's state, in words.

import { Archive, CircleCheck, CircleDashed, CircleX, Hand, LoaderCircle, type LucideIcon, Trophy } from "lucide-react";
import type { Contender } from "../backend";

/** A check follows the end of a turn within this time, if it follows at all. */
const CHECK_IS_DUE_MS = 5000;

type Standing = { icon: LucideIcon; tone: string; label: string; detail?: string };

const CUT_SHORT: Record<string, string> = {
  cancelled: "Stopped",
  max_tokens: "Cut off at its token limit",
  max_turn_requests: "Cut off at its limit of steps",
  refusal: "Refused",
};

export function standingOf({ turn, question, isSettingUp, isKept, hasBegun, thread }: Contender): Standing {
  if (question !== null) return { icon: Hand, tone: "warn", label: "Waiting for you", detail: question };
  if (isSettingUp) return { icon: LoaderCircle, tone: "spin", label: "Setting up" };
  if (turn.phase !== "idle") {
    const label = { starting: "Starting", running: "Working", stopping: "Stopping" }[turn.phase];
    return { icon: LoaderCircle, tone: "spin", label };
  }
  const { outcome } = turn;
  if (isKept) return { icon: Trophy, tone: "good", label: "Kept" };
  if (!thread.branch) return { icon: CircleDashed, tone: "faint", label: "Worktree removed" };
  if (outcome?.type === "failed") return { icon: CircleX, tone: "bad", label: "Failed", detail: outcome.message };
  if (thread.archived) return { icon: Archive, tone: "faint", label: "Archived" };
  const cutShort = outcome ? CUT_SHORT[outcome.stopReason] : hasBegun ? "Interrupted" : "Not begun";
  return cutShort
    ? { icon: CircleDashed, tone: "warn", label: cutShort }
    : { icon: CircleCheck, tone: "muted", label: "Finished" };
}

/** It may change with no event to tell of it. */
export function isUnsettled({ turn, isSettingUp, check, thread }: Contender): boolean {
  const mayBeChecked = check.command !== null && Date.now() - thread.updatedAt < CHECK_IS_DUE_MS;
  const lacksVerdict = !check.last || check.stale !== null;
  return turn.phase !== "idle" || isSettingUp || check.runningSince !== null || (mayBeChecked && lacksVerdict);
}
