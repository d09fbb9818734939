import { type JSX, memo, useEffect } from "react";
import type { Entry } from "../backend";
import { ChangesEntry, RestoreEntry } from "../changes/ChangeEntries";
import { CopyButton } from "../controls/CopyButton";
import { timestamp } from "../controls/format";
import { Markdown } from "../markdown/Markdown";
import { useThread, useView } from "../thread/context";
import { Media } from "../toolcall/Blocks";
import { useModelTitle } from "../workspace/agents";
import { NoticeRow } from "./NoticeRow";
import { Plan } from "./Plan";
import { Thought } from "./Thought";
import { ToolCard } from "./ToolCard";
import { UserMessage } from "./UserMessage";

export function EmptyRow(): JSX.Element {
  return <div className="entry" />;
}

export const EntryRow = memo(({ id }: { id: number }): JSX.Element => {
  const thread = useThread();
  const entry = useView((view) => view.entries.get(id));
  const epoch = useView((view) => view.epoch);
  const growing = useView(({ total, state }) => id === total - 1 && state.turn.phase !== "idle");
  useEffect(() => {
    if (!entry && epoch > 0) thread.want(id);
  }, [thread, id, entry, epoch]);
  if (!entry) return <EmptyRow />;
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
      return <ToolCard entry={entry} />;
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
  // Only the last text of a reply gets the footer, not the text between tool calls.
  const goesOn = useView((view) =>
    ["tool", "thought", "plan", "agent"].includes(view.entries.get(entry.id + 1)?.kind ?? ""),
  );
  return (
    <div className="reply">
      <Markdown text={entry.text} growing={growing} />
      {!growing && !goesOn && (
        <footer className="byline">
          {author} · <time>{timestamp(entry.at)}</time>
          <CopyButton text={entry.text} label="Copy as Markdown" />
        </footer>
      )}
    </div>
  );
}
