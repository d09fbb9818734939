import { type JSX, memo } from "react";
import type { Entry } from "../backend";
import { ChangesEntry, RestoreEntry } from "../changes/ChangeEntries";
import { CopyButton } from "../controls/CopyButton";
import { timestamp } from "../controls/format";
import { useSought } from "../search/sought";
import { useThread, useView } from "../thread/context";
import { useEntry } from "../thread/useEntry";
import { Media } from "../toolcall/Blocks";
import { useModelTitle } from "../workspace/agents";
import { AgentText, wholeText } from "./AgentText";
import { NoticeRow } from "./NoticeRow";
import { Plan } from "./Plan";
import { SubagentsEntry } from "./Subagent";
import { Thought } from "./Thought";
import { ToolRow } from "./ToolRow";
import { UserMessage } from "./UserMessage";
import { withinOf } from "./within";

export function EmptyRow(): JSX.Element {
  return <div className="entry" />;
}

export const EntryRow = memo(({ id }: { id: number }): JSX.Element | null => {
  const entry = useEntry(id);
  const growing = useView(({ total, state }) => id === total - 1 && state.turn.phase !== "idle");
  const isSought = useSought(({ sought }) => sought?.entryId === id);
  if (!entry) return <EmptyRow />;
  // A match within a subagent shows in its own row, wherever the subagent's card is.
  if (withinOf(entry) !== undefined && !isSought) return null;
  if (entry.kind === "tool" && !entry.subagent) return <ToolRow entry={entry} />;
  return (
    <div className="entry column" data-testid="entry" data-kind={entry.kind} data-entry-id={id}>
      <Body entry={entry} growing={growing} />
    </div>
  );
});

function Body({ entry, growing }: { entry: Entry; growing: boolean }): JSX.Element {
  switch (entry.kind) {
    case "user":
      return <UserMessage entry={entry} />;
    case "agent":
      return <Reply entry={entry} growing={growing} />;
    case "thought":
      return <Thought id={entry.id} text={entry.text} growing={growing} />;
    case "tool":
    case "aside":
      return <SubagentsEntry entry={entry} growing={growing} />;
    case "plan":
      return <Plan items={entry.items} />;
    case "media":
      return <Media id={entry.id} name={entry.name} />;
    case "changes":
      return <ChangesEntry entry={entry} />;
    case "restore":
      return <RestoreEntry entry={entry} />;
    case "notice":
      return <NoticeRow id={entry.id} notice={entry} />;
  }
}

function Reply({ entry, growing }: { entry: Extract<Entry, { kind: "agent" }>; growing: boolean }): JSX.Element {
  const author = useModelTitle(entry.model);
  const threadId = useThread().id;
  const isCut = useView((view) => view.entries.get(entry.id)?.cut !== undefined);
  // Only the last text of a reply gets the footer, not the text between tool calls.
  const goesOn = useView((view) =>
    ["tool", "thought", "plan", "agent", "aside"].includes(view.entries.get(entry.id + 1)?.kind ?? ""),
  );
  return (
    <div className="reply">
      <AgentText id={entry.id} text={entry.text} growing={growing} />
      {!growing && !goesOn && (
        <footer className="byline">
          {author} · <time data-at={entry.at}>{timestamp(entry.at)}</time>
          <CopyButton text={isCut ? () => wholeText(threadId, entry.id) : entry.text} label="Copy as Markdown" />
        </footer>
      )}
    </div>
  );
}
