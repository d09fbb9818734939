// A subagent, as a folded thread within the turn. Its entries lie among the others, and are drawn here instead.

import { Bot, ChevronRight, LoaderCircle } from "lucide-react";
import { type JSX, useState } from "react";
import type { Entry, Subagent as Progress, ToolStatus } from "../backend";
import { plural, visible } from "../controls/format";
import { useView } from "../thread/context";
import { useEntry } from "../thread/useEntry";
import { AgentText } from "./AgentText";
import { Thought } from "./Thought";
import { ToolCard } from "./ToolCard";
import { useUnfolded } from "./useUnfolded";
import { cardsAround, withinOf } from "./within";

/** How many entries are looked through at a time. */
const REACH = 200;

type Props = { entry: Extract<Entry, { kind: "tool" }>; progress: Progress };

export function Subagent({ entry: { id, label, status }, progress: { calls, last, doing } }: Props): JSX.Element {
  const [unfolded, toggle] = useUnfolded(id, false);
  const asks = useView(({ state, entries }) =>
    state.decisions.some(({ entryId }) => cardsAround(entries, entryId).includes(id)),
  );
  const isOpen = status === "pending" || status === "in_progress";
  return (
    <div className="subagent" data-testid="subagent" data-status={status}>
      <button type="button" className="step" aria-expanded={unfolded} onClick={toggle}>
        <Bot role="img" aria-label="Subagent" />
        <span className="clipped label">{visible(label)}</span>
        {isOpen && doing && !unfolded && <span className="clipped faint doing">{visible(doing)}</span>}
        <ChevronRight className="chevron" />
        <span className="spacer" />
        {calls > 0 && <span className="status faint">{plural(calls, "call")} ·</span>}
        {asks ? <span className="status warn">Waiting for you</span> : <Status status={status} />}
      </button>
      {unfolded && <Entries card={id} last={last} isOpen={isOpen} />}
    </div>
  );
}

function Status({ status }: { status: ToolStatus }): JSX.Element | null {
  const isHeldUp = useView((view) => view.state.decisions.length > 0);
  if (status === "completed") return <span className="status">Done</span>;
  if (status === "failed") return <span className="status bad">Failed</span>;
  if (status === "stopped") return <span className="status">Not finished</span>;
  // A spinner would use the processor for as long as a question stays open.
  return isHeldUp ? (
    <span className="status">Working</span>
  ) : (
    <LoaderCircle className="spin" role="img" aria-label="Working" />
  );
}

function Entries({ card, last, isOpen }: { card: number; last: number; isOpen: boolean }): JSX.Element {
  const [from, setFrom] = useState(Math.max(card + 1, last + 1 - REACH));
  return (
    <div className="in-run">
      {last === card && <p className="step faint">It has reported nothing{isOpen && " yet"}.</p>}
      {from > card + 1 && (
        <button type="button" className="quiet" onClick={() => setFrom(Math.max(card + 1, from - REACH))}>
          Show earlier
        </button>
      )}
      {Array.from({ length: last + 1 - from }, (_, index) => from + index).map((id) => (
        <Member key={id} id={id} card={card} growing={isOpen && id === last} />
      ))}
    </div>
  );
}

function Member({ id, card, growing }: { id: number; card: number; growing: boolean }): JSX.Element | null {
  const entry = useEntry(id);
  return entry && withinOf(entry) === card ? <SubagentsEntry entry={entry} growing={growing} /> : null;
}

export function SubagentsEntry({ entry, growing }: { entry: Entry; growing: boolean }): JSX.Element | null {
  if (entry.kind === "tool") {
    return (
      <div className="call">
        {entry.subagent ? <Subagent entry={entry} progress={entry.subagent} /> : <ToolCard entry={entry} />}
      </div>
    );
  }
  if (entry.kind !== "aside") return null;
  if (entry.voice === "thought") return <Thought id={entry.id} text={entry.text} growing={growing} />;
  return (
    <div className="aside" data-voice={entry.voice} data-testid="aside">
      <AgentText id={entry.id} text={entry.text} growing={growing} />
    </div>
  );
}
