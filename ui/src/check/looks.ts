import { CircleCheck, CircleDashed, CircleX, History, LoaderCircle } from "lucide-react";

export const LOOKS = {
  none: { icon: CircleDashed, tone: "faint", label: "No check" },
  unchecked: { icon: CircleDashed, tone: "faint", label: "Not checked" },
  running: { icon: LoaderCircle, tone: "spin", label: "Checking" },
  passed: { icon: CircleCheck, tone: "good", label: "Check passed" },
  failed: { icon: CircleX, tone: "bad", label: "Check failed" },
  stopped: { icon: CircleDashed, tone: "faint", label: "Check stopped" },
  stale: { icon: History, tone: "warn", label: "Check is stale" },
};
