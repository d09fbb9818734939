import { ChevronLeft, Hand } from "lucide-react";
import type { JSX } from "react";
import { usePhone } from "../workspace/phone";
import { useThreads } from "../workspace/threads";

/** A phone shows either the list or what was chosen from it. */
export function BackToList({ from }: { from?: string }): JSX.Element {
  const waiting = useThreads(
    ({ threads }) => threads.filter((it) => it.activity === "waiting" && it.id !== from).length,
  );
  return (
    <button
      type="button"
      className="quiet"
      data-testid="back"
      aria-label={waiting > 0 ? `All threads, ${waiting} waiting for you` : "All threads"}
      onClick={() => usePhone.setState({ showsList: true })}
    >
      <ChevronLeft />
      {waiting > 0 && (
        <span className="row warn back-waiting">
          <Hand /> {waiting}
        </span>
      )}
    </button>
  );
}
