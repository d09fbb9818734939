import { Flag } from "lucide-react";
import type { JSX } from "react";
import type { Lane } from "../backend";
import { showRace } from "../workspace/navigation";
import { useOnScreen } from "../workspace/onScreen";

export function RaceItem({ race }: { race: Lane }): JSX.Element {
  const isOpen = useOnScreen((state) => state.raceId === race.id);
  return (
    <div className="thread-item" data-testid="race-item">
      <button type="button" data-row aria-current={isOpen} title={race.title} onClick={() => showRace(race.id)}>
        <span className="mark">
          <Flag role="img" aria-label="Race" />
        </span>
        <span className="clipped">{race.title}</span>
      </button>
    </div>
  );
}
