// What the user types in answer to a question, and what becomes of it when the question goes.

import { useEffect } from "react";
import type { Decision } from "../backend";
import { useThread, useView } from "../thread/context";

export const reasonName = ({ id }: Decision): string => `reason/${id}`;
export const formName = ({ id }: Decision): string => `form/${id}`;
/** By card, since an edit is asked about anew when its file changes. */
export const proposalName = ({ entryId }: Decision): string => `proposal/${entryId}`;

/** A reason that did not go with an answer moves to the composer. The rest has no use without its question. */
export function useLeftoverAnswers(): void {
  const { unsent, draft } = useThread();
  const decisions = useView((view) => view.state.decisions);
  const phase = useView((view) => view.state.turn.phase);
  useEffect(() => {
    const open = new Set(decisions.flatMap((each) => [reasonName(each), formName(each), proposalName(each)]));
    for (const [name, value] of Object.entries(unsent.store.getState())) {
      const [kind] = name.split("/");
      const isOver = kind === "reason" || kind === "form" || (kind === "proposal" && phase === "idle");
      if (!isOver || open.has(name)) continue;
      if (typeof value === "string" && value.trim()) {
        draft.type([draft.store.getState().text, value].filter(Boolean).join("\n\n"));
      }
      unsent.keep(name, undefined);
    }
  }, [unsent, draft, decisions, phase]);
}
