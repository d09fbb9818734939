// Messages written during a turn that its agent has not taken. They go when it ends.

import { ArrowUp, Check, Pencil, Trash2, X } from "lucide-react";
import { type JSX, type KeyboardEvent, useLayoutEffect, useRef } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { call, type QueuedMessage } from "../backend";
import { plural } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { inform } from "../controls/toasts";
import { useThread, useView } from "../thread/context";
import { focusComposer } from "../thread/focus";
import type { OpenThread } from "../thread/OpenThread";
import { useUnsent } from "../thread/useUnsent";
import { useCanSteer } from "./steering";

const REMEMBERED_EDITS = 20;

/** The messages that were opened for editing on this screen. Other screens only say that they are being edited. */
const useOwnEdits = create(persist(() => ({ ids: [] as string[] }), { name: "queue-edits" }));

export function Queue(): JSX.Element | null {
  const thread = useThread();
  const queue = useView((view) => view.state.queue);
  const held = useView((view) => view.state.held);
  const phase = useView((view) => view.state.turn.phase);
  const isAllSteering = useView(
    ({ state, session }) => session.agent.steers && state.steering.length === state.queue.length,
  );
  const own = useOwnEdits((edits) => edits.ids);
  if (queue.length === 0) return null;
  const edited = queue.filter((message) => message.editing);
  const waitsForEdit = edited.some(({ id }) => !held.includes(id));
  const isRunning = phase !== "idle";

  async function send(): Promise<void> {
    if (edited.some(({ id }) => !own.includes(id))) await thread.save().then(() => thread.unsent.load());
    for (const message of edited) await finishEdit(thread, message);
    await call("queue_send", { threadId: thread.id });
  }

  return (
    <section className="queue" aria-label="Queued messages">
      <div className="row">
        <span className="muted small">
          {queue.length} {isAllSteering ? "for this turn" : "queued"}
          {waitsForEdit && " · waiting for your edit"}
        </span>
        <span className="spacer" />
        <button type="button" className="quiet" data-testid="queue-send" onClick={send}>
          {phase === "idle" ? "Send now" : "Stop and send"}
        </button>
      </div>
      {queue.map((message) => (
        <div key={message.id} className="row" data-testid="queue-item">
          {message.editing && own.includes(message.id) ? (
            <Edited message={message} />
          ) : (
            <Queued message={message} isHeld={isRunning && held.includes(message.id)} />
          )}
        </div>
      ))}
    </section>
  );
}

function Queued({ message, isHeld }: { message: QueuedMessage; isHeld: boolean }): JSX.Element {
  const thread = useThread();
  const threadId = thread.id;
  const isSteering = useView((view) => view.state.steering.includes(message.id)) && !message.editing;
  const isAsking = useView((view) => view.state.decisions.length > 0);
  const isRunning = useView((view) => view.state.turn.phase === "running");
  const canSteer = useCanSteer(message.text) && isRunning;
  async function edit(): Promise<void> {
    // It goes on from what the other screen has typed.
    if (message.editing) await thread.save().then(() => thread.unsent.load());
    useOwnEdits.setState(({ ids }) => ({ ids: [...ids, message.id].slice(-REMEMBERED_EDITS) }));
    await call("queue_set_editing", { threadId, messageId: message.id, editing: true });
  }
  return (
    <>
      <span className="clipped spacer">{message.text.slice(0, 500)}</span>
      {message.images.length > 0 && <span className="faint small">{plural(message.images.length, "image")}</span>}
      {isHeld && (
        <span className="faint small" title="It does not go by itself when this turn ends">
          Held
        </span>
      )}
      {isSteering && canSteer && (
        <span className="faint small">
          {isAsking ? "Goes once you answer" : "Sent; the agent takes it at its next step"}
        </span>
      )}
      {!isSteering && canSteer && (
        <IconButton
          icon={ArrowUp}
          label="Send into this turn"
          data-testid="queue-steer"
          onClick={() => call("queue_steer", { threadId, messageId: message.id })}
        />
      )}
      {message.editing && <span className="faint small">Being edited elsewhere</span>}
      {!(isSteering && canSteer && !isAsking) && (
        <>
          <IconButton icon={Pencil} label={message.editing ? "Edit here" : "Edit"} onClick={edit} />
          <IconButton icon={Trash2} label="Remove" onClick={() => remove(threadId, message.id)} />
        </>
      )}
    </>
  );
}

function Edited({ message }: { message: QueuedMessage }): JSX.Element {
  const thread = useThread();
  const [text, type, forget] = useUnsent(editOf(message), message.text);
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    box.current?.focus();
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
  }, []);

  function save(): Promise<void> {
    focusComposer();
    return finishEdit(thread, message);
  }

  async function cancel(): Promise<void> {
    focusComposer();
    await call("queue_set_editing", { threadId: thread.id, messageId: message.id, editing: false });
    forget();
    disown(message);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") void cancel();
    else if (event.key === "Enter" && !event.shiftKey) void save();
    else return;
    event.preventDefault();
  }

  return (
    <>
      <textarea
        ref={box}
        className="input"
        aria-label="Queued message"
        value={text}
        onChange={(event) => type(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <IconButton icon={Check} label="Save the edit" shortcut="Enter" onClick={save} />
      <IconButton icon={X} label="Cancel the edit" shortcut="Esc" onClick={cancel} />
    </>
  );
}

function editOf({ id }: QueuedMessage): string {
  return `queued/${id}`;
}

/** A message that was erased is removed. */
async function finishEdit({ id: threadId, unsent }: OpenThread, message: QueuedMessage): Promise<void> {
  const text = String(unsent.store.getState()[editOf(message)] ?? message.text);
  if (text.trim() || message.images.length > 0) await call("queue_edit", { threadId, messageId: message.id, text });
  else await remove(threadId, message.id);
  unsent.keep(editOf(message), undefined);
  disown(message);
}

function disown(message: QueuedMessage): void {
  useOwnEdits.setState(({ ids }) => ({ ids: ids.filter((id) => id !== message.id) }));
}

async function remove(threadId: string, messageId: string): Promise<void> {
  await call("queue_remove", { threadId, messageId });
  inform("The queued message was removed.", () => call("queue_put_back", { threadId, messageId }));
}
