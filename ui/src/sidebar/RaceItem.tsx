import { Ellipsis, Flag } from "lucide-react";
import type { JSX } from "react";
import type { Lane } from "../backend";
import { IconButton } from "../controls/IconButton";
import { openMenuWithin } from "../controls/Menu";
import { RaceMenu } from "../threadmenu/RaceMenu";
import { showRace } from "../workspace/navigation";
import { useOnScreen } from "../workspace/onScreen";

export function RaceItem({ race }: { race: Lane }): JSX.Element {
  const isOpen = useOnScreen((state) => state.raceId === race.id);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the same menu has a button
    <div className="thread-item" onContextMenu={openMenuWithin} data-testid="race-item">
      <button type="button" data-row aria-current={isOpen} title={race.title} onClick={() => showRace(race.id)}>
        <span className="mark">
          <Flag role="img" aria-label="Race" />
        </span>
        <span className="clipped">{race.title}</span>
      </button>
      <RaceMenu raceId={race.id}>
        <IconButton icon={Ellipsis} label={`Actions for the race ${race.title}`} className="on-hover" />
      </RaceMenu>
    </div>
  );
}
