import { CircleCheck, CircleDashed, CircleMinus, CircleX } from "lucide-react";
import type { ForgeCheckState, PullRequest } from "../backend";

export const STATES = { draft: "Draft", open: "Open", merged: "Merged", closed: "Closed" };

export const CHECK_LOOKS = {
  failed: { icon: CircleX, tone: "bad", label: "Failed" },
  pending: { icon: CircleDashed, tone: "warn", label: "Running" },
  passed: { icon: CircleCheck, tone: "good", label: "Passed" },
  skipped: { icon: CircleMinus, tone: "faint", label: "Skipped" },
};

const WORST_FIRST = Object.keys(CHECK_LOOKS);

export function checksOf({ checks }: PullRequest): PullRequest["checks"] {
  return checks.toSorted((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
}

export function worstCheck(pull: PullRequest): ForgeCheckState | undefined {
  return checksOf(pull)[0]?.state;
}

export function isOpen(pull: PullRequest | null | undefined): boolean {
  return pull?.state === "open" || pull?.state === "draft";
}
