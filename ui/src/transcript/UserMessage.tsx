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

export function UserMessage({ entry }: { entry: Extract<Entry, { kind: "user" }> }): JSX.Element {
  const [whole, toggle] = useUnfolded(entry.id, false);
  const isLong = entry.text.length > FOLDED_AFTER;
  const threadId = useThread().id;
  const rewind = (): void =>
    previewRevert({ threadId, scope: { type: "since", entryId: entry.id }, purpose: "rewind" });

  function branch(): void {
    ask({
      title: "Edit this message in a new thread?",
      body: "It gets the conversation up to here, with this message ready to edit. This thread stays whole.",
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
        <p>{isLong && !whole ? `${entry.text.slice(0, FOLDED_AFTER / 2)}…` : entry.text}</p>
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
          <IconButton icon={PencilLine} label="Edit and resend in a new thread" data-testid="branch" onClick={branch} />
          <IconButton icon={History} label="Rewind the files to before this" data-testid="rewind" onClick={rewind} />
          <CopyButton text={entry.text} label="Copy" />
        </div>
        <time>{timestamp(entry.at)}</time>
      </div>
    </div>
  );
}
