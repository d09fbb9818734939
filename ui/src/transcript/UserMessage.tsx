import { History, PencilLine } from "lucide-react";
import type { JSX } from "react";
import { call, type Entry } from "../backend";
import { previewRevert } from "../changes/RevertDialog";
import { Thumbnail } from "../composer/Images";
import { CopyButton } from "../controls/CopyButton";
import { timestamp } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { ask } from "../controls/Question";
import { useThread } from "../thread/context";
import { showThread } from "../workspace/navigation";
import { useUnfolded } from "./useUnfolded";

const FOLDED_AFTER = 2000;
/** How Tiller quotes a program's output. Folding may have cut off its end. */
const QUOTE = /(?:^|\n+)(`{3,})text\n(.*?)(?:\n\1(?!`)\n*|$)/s;

export function UserMessage({ entry }: { entry: Extract<Entry, { kind: "user" }> }): JSX.Element {
  const [whole, toggle] = useUnfolded(entry.id, false);
  const isLong = entry.text.length > FOLDED_AFTER;
  const threadId = useThread().id;
  const rewind = (): void =>
    previewRevert({ threadId, scope: { type: "since", entryId: entry.id }, purpose: "rewind" });

  function branch(): void {
    ask({
      title: "Edit this message in a new thread?",
      body:
        entry.id === 0
          ? "It starts afresh, with this message ready to edit. This thread stays whole."
          : "It gets the conversation up to here, with this message ready to edit. The agent's own memory cannot go back to this point, so it gets a digest. This thread stays whole.",
      checkbox: "Also rewind the files, after a preview",
      action: "Start the thread",
      async run({ checked }) {
        await showThread((await call("thread_branch", { threadId, entryId: entry.id })).id);
        if (checked) rewind();
      },
    });
  }

  return (
    <div className="prompt">
      <div className="prompt-body">
        <Words text={isLong && !whole ? `${entry.text.slice(0, FOLDED_AFTER / 2)}…` : entry.text} />
        {entry.images && (
          <div className="row wrap">
            {entry.images.map((image) => (
              <Thumbnail key={image.id} image={image} />
            ))}
          </div>
        )}
        {isLong && (
          <button type="button" className="quiet" aria-expanded={whole} onClick={toggle}>
            {whole ? "Show less" : "Show all"}
          </button>
        )}
      </div>
      <div className="byline">
        <div className="prompt-actions">
          {!entry.steers && (
            <>
              <IconButton
                icon={PencilLine}
                label="Edit and resend in a new thread"
                data-testid="branch"
                onClick={branch}
              />
              <IconButton
                icon={History}
                label="Rewind the files to before this"
                data-testid="rewind"
                onClick={rewind}
              />
            </>
          )}
          <CopyButton text={entry.text} label="Copy" />
        </div>
        {entry.steers && <span data-testid="steered">During the turn ·</span>}
        <time data-at={entry.at}>{timestamp(entry.at)}</time>
      </div>
    </div>
  );
}

function Words({ text }: { text: string }): JSX.Element[] {
  // Splitting gives words, a fence and a quote in turn.
  return text.split(QUOTE).flatMap((part, index) => {
    if (index % 3 === 1 || part === "") return [];
    return index % 3 === 0 ? <p key={index}>{part}</p> : <pre key={index}>{part}</pre>;
  });
}
