// The running turn's plan and its current step, which stay in view when the plan's entry has scrolled away.

import { ChevronRight, ListChecks } from "lucide-react";
import { type JSX, useState } from "react";
import { usePassingState } from "../controls/passing";
import { useView } from "../thread/context";
import { KEPT_AROUND, type ThreadView } from "../thread/OpenThread";
import { useEntry } from "../thread/useEntry";
import { PlanSteps, progressOf } from "./Plan";

export function PinnedPlan(): JSX.Element | null {
  const isRunning = useView((view) => view.state.turn.phase !== "idle");
  return isRunning ? <TurnPlan /> : null;
}

/** The latest entry that is a plan, begins a turn or is not loaded. Undefined if that is too far back to look for. */
function lastLandmark({ entries, total }: ThreadView): number | undefined {
  for (let id = total - 1; id >= Math.max(0, total - KEPT_AROUND); id--) {
    const entry = entries.get(id);
    if (!entry || entry.kind === "plan" || (entry.kind === "user" && !entry.steers)) return id;
  }
  return undefined;
}

function TurnPlan(): JSX.Element | null {
  const found = useView(lastLandmark);
  const [lastFound, setLastFound] = useState(found);
  if (found !== undefined && found !== lastFound) setLastFound(found);
  const entry = useEntry(lastFound ?? -1);
  const [unfolded, setUnfolded] = useState(false);
  usePassingState(unfolded);
  if (entry?.kind !== "plan") return null;
  const { items } = entry;
  const current =
    items.find(({ status }) => status === "in_progress") ?? items.find(({ status }) => status === "pending");
  if (!current) return null;
  return (
    <section className="card pinned-plan" aria-label="Plan" data-testid="pinned-plan">
      <button type="button" className="step" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
        <ListChecks />
        <span className="clipped label">{current.text}</span>
        <span className="spacer" />
        <span className="status">{progressOf(items)}</span>
        <ChevronRight className="chevron" />
      </button>
      {unfolded && <PlanSteps items={items} />}
    </section>
  );
}
