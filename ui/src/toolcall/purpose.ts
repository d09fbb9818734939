// What an agent says that a command is for.

import type { Field, Tool } from "../backend";
import { useDetail } from "./useDetail";

/** ACP leaves a tool's input to the agent. These are the names that agents give this part. */
const PURPOSE_FIELDS = ["description", "justification"];

export function purposeIn(input: Field[]): Field | undefined {
  return input.find(({ name }) => PURPOSE_FIELDS.includes(name));
}

/** It is read again as the call moves on, and not for each piece of its output. */
export function usePurpose(entryId: number, { command, revision, status, verdict }: Tool): string | undefined {
  const stage = 1 + Number(verdict !== null) + Number(status !== "pending" && status !== "in_progress");
  const detail = useDetail(entryId, command === null || revision === 0 ? 0 : stage);
  return purposeIn(detail?.input ?? [])?.value.trim() || undefined;
}
