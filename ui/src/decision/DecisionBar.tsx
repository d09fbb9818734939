// The open questions, one at a time, pinned above the composer. They never take the keyboard.

import "./decision.css";
import { Bot, ChevronLeft, ChevronRight, Hand, ListFilter, ShieldAlert } from "lucide-react";
import { type JSX, useState } from "react";
import { useAction } from "../controls/actions";
import { Banner } from "../controls/Banner";
import { visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { useView } from "../thread/context";
import { FormAnswer } from "./FormAnswer";
import { Permission } from "./Permission";
import { NEXT, PREVIOUS } from "./shortcuts";

export function DecisionBar({ onShow }: { onShow: (entryId: number) => void }): JSX.Element | null {
  const decisions = useView((view) => view.state.decisions);
  const [chosenId, setChosenId] = useState<string>();
  const index = Math.max(
    0,
    decisions.findIndex(({ id }) => id === chosenId),
  );
  const hasSeveral = decisions.length > 1;
  const step = (by: number): void => setChosenId(decisions.at((index + by) % decisions.length)?.id);
  useAction({ id: "question.next", title: "Next question", shortcut: NEXT }, hasSeveral ? () => step(1) : undefined);
  useAction(
    { id: "question.previous", title: "Previous question", shortcut: PREVIOUS },
    hasSeveral ? () => step(-1) : undefined,
  );

  const current = decisions[index];
  if (!current) return null;
  return (
    <section className="decision" aria-label="Waiting for your decision" data-testid="decision">
      <div className="row decision-head">
        <Hand className="warn" />
        {current.subagent && (
          <span className="row muted asker" title="The subagent that asks" data-testid="asker">
            <Bot role="img" aria-label="Subagent" /> <span className="clipped">{visible(current.subagent)}</span>
          </span>
        )}
        <button
          type="button"
          className="decision-title"
          title="Show it in the transcript"
          onClick={() => onShow(current.entryId)}
        >
          {visible(current.title)}
        </button>
        {current.outside && <span className="bad small">Outside the project</span>}
        <span className="spacer" />
        {hasSeveral && (
          <span className="row stepper muted small">
            <IconButton icon={ChevronLeft} label="Previous question" shortcut={PREVIOUS} onClick={() => step(-1)} />
            {index + 1} of {decisions.length}
            <IconButton icon={ChevronRight} label="Next question" shortcut={NEXT} onClick={() => step(1)} />
          </span>
        )}
      </div>
      {current.warning && <Banner level="warning" text={current.warning} />}
      {current.protected && (
        <p className="row grounds warn" data-testid="protected">
          <ShieldAlert /> {visible(current.protected)}
        </p>
      )}
      {current.why && (
        <p className="row grounds muted" data-testid="why">
          <ListFilter /> {visible(current.why)}
        </p>
      )}
      {current.form ? (
        <FormAnswer key={current.id} decision={current} form={current.form} />
      ) : (
        <Permission key={current.id} decision={current} />
      )}
    </section>
  );
}
