import { useEffect, useState } from "react";
import type { PlanLimit } from "../backend";
import { useView } from "./context";

/** Timers stand still while the machine sleeps. */
const LOOK_EVERY_MS = 60_000;

/** What the agent last said of the plan's limit, until that has reset. */
export function usePlanLimit(): PlanLimit | null {
  const limit = useView((view) => view.session.limit);
  const resetsAt = limit?.resetsAt ?? Number.POSITIVE_INFINITY;
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (resetsAt <= now || !Number.isFinite(resetsAt)) return;
    const timer = setTimeout(() => setNow(Date.now()), Math.min(resetsAt - Date.now(), LOOK_EVERY_MS));
    return () => clearTimeout(timer);
  }, [resetsAt, now]);
  return limit && now < resetsAt ? limit : null;
}
