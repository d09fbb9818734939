// Above the message that will begin a race: who is in it, and what they start from.

import { X } from "lucide-react";
import type { JSX } from "react";
import { TrustOffer } from "../check/TrustOffer";
import { IconButton } from "../controls/IconButton";
import { useView } from "../thread/context";
import { useModelTitle } from "../workspace/agents";
import { useLineup } from "./lineup";

export function Racers(): JSX.Element | null {
  const { picks, change, toggle } = useLineup();
  const project = useView((view) => view.state.summary.project);
  if (!picks) return null;
  const { models, withChanges } = picks;
  return (
    <section className="racers stack" aria-label="The race" data-testid="racers">
      <div className="row wrap">
        {models.map((model, index) => (
          <Racer key={index} model={model} onRemove={() => change({ models: models.toSpliced(index, 1) })} />
        ))}
        {models.length < 2 && (
          <span className="muted small">
            Pick {models.length === 0 ? "two or more agents" : "another agent, or the same again"} in the dropdown.
          </span>
        )}
        <span className="spacer" />
        <label className="row small muted">
          <input
            type="checkbox"
            checked={withChanges}
            onChange={(event) => change({ withChanges: event.target.checked })}
          />
          With my uncommitted changes
        </label>
        <button type="button" className="quiet" onClick={toggle}>
          No race
        </button>
      </div>
      <TrustOffer project={project} />
    </section>
  );
}

function Racer({ model, onRemove }: { model: string; onRemove: () => void }): JSX.Element {
  const title = useModelTitle(model);
  return (
    <span className="racer" data-testid="racer">
      <span className="clipped">{title}</span>
      <IconButton icon={X} label={`Take ${title} out of the race`} onClick={onRemove} />
    </span>
  );
}
