// A call in the transcript: by itself, or as part of a run that folds into its first row.

import { ChevronRight, Layers } from "lucide-react";
import type { JSX } from "react";
import { useShallow } from "zustand/shallow";
import type { Entry } from "../backend";
import { useSought } from "../search/sought";
import { useView } from "../thread/context";
import { runAround, summaryOf } from "./runs";
import { ToolCard } from "./ToolCard";
import { useAnyUnfolded, useUnfolded } from "./useUnfolded";

export function ToolRow({ entry }: { entry: Extract<Entry, { kind: "tool" }> }): JSX.Element | null {
  const run = useView(useShallow((view) => runAround(view.entries, entry.id)));
  const isSought = useSought(({ sought }) => sought !== null && run.includes(sought.entryId));
  // A call that is being read must not vanish when its neighbours finish.
  const [chosen, toggle] = useUnfolded(`run ${run[0]}`, useAnyUnfolded(run));
  const unfolded = chosen || isSought;
  const isFirst = run[0] === entry.id;
  const summary = useView((view) => (isFirst ? summaryOf(view.entries, run) : ""));
  const showsCall = run.length === 0 || unfolded;
  if (!isFirst && !showsCall) return null;
  return (
    <div className="entry column" data-testid="entry" data-kind="tool" data-entry-id={entry.id}>
      {isFirst && (
        <button type="button" className="step" data-testid="run" aria-expanded={unfolded} onClick={toggle}>
          <Layers />
          <span className="clipped">{summary}</span>
          <ChevronRight className="chevron" />
        </button>
      )}
      {showsCall && (
        <div className={run.length > 0 ? "call in-run" : "call"}>
          <ToolCard entry={entry} />
        </div>
      )}
    </div>
  );
}
