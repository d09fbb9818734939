// Messages written during a turn. They go as one prompt when it ends.

import { Pencil, X } from "lucide-react";
import { type JSX, type KeyboardEvent, useState } from "react";
import { call, type QueuedMessage } from "../backend";
import { plural } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { useThread, useView } from "../thread/context";
import { focusComposer } from "../thread/focus";

export function Queue(): JSX.Element | null {
  const threadId = useThread().id;
  const queue = useView((view) => view.state.queue);
  const isIdle = useView((view) => view.state.turn.phase === "idle");
  if (queue.length === 0) return null;
  return (
    <section className="queue" aria-label="Queued messages">
      <div className="row">
        <span className="muted small">{queue.length} queued</span>
        <span className="spacer" />
        <button
          type="button"
          className="quiet"
          data-testid="queue-send"
          onClick={() => call("queue_send", { threadId })}
        >
          {isIdle ? "Send now" : "Stop and send"}
        </button>
      </div>
      {queue.map((message) => (
        <Queued key={message.id} threadId={threadId} message={message} />
      ))}
    </section>
  );
}

function Queued({ threadId, message }: { threadId: string; message: QueuedMessage }): JSX.Element {
  const [editing, setEditing] = useState(false);
  const messageId = message.id;

  async function save(text: string): Promise<void> {
    if (text !== message.text) await call("queue_edit", { threadId, messageId, text });
    setEditing(false);
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.key === "Escape") event.currentTarget.value = message.text;
    else if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    focusComposer();
  }

  return (
    <div className="row" data-testid="queue-item">
      {editing ? (
        <textarea
          className="input"
          aria-label="Queued message"
          // biome-ignore lint/a11y/noAutofocus: the user has just asked to edit it
          autoFocus
          defaultValue={message.text}
          onBlur={(event) => save(event.target.value)}
          onKeyDown={onKeyDown}
        />
      ) : (
        <>
          <span className="clipped spacer">{message.text.slice(0, 500)}</span>
          {message.images.length > 0 && <span className="faint small">{plural(message.images.length, "image")}</span>}
          <IconButton icon={Pencil} label="Edit" onClick={() => setEditing(true)} />
        </>
      )}
      <IconButton icon={X} label="Remove" onClick={() => call("queue_remove", { threadId, messageId })} />
    </div>
  );
}
