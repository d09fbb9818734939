// Passes each key to a running command, as a terminal does. The command echoes what it should, and so no password.

import "./terminal.css";
import { type JSX, type KeyboardEvent, useRef } from "react";
import { call } from "../backend";
import { useThread } from "../thread/context";

const KEYS: Record<string, string> = {
  Enter: "\r",
  Backspace: "\x7f",
  Escape: "\x1b",
  ArrowUp: "\x1b[A",
  ArrowDown: "\x1b[B",
  ArrowRight: "\x1b[C",
  ArrowLeft: "\x1b[D",
  Home: "\x1b[H",
  End: "\x1b[F",
  Delete: "\x1b[3~",
};
const WITH_CONTROL: Record<string, string> = { c: "\x03", d: "\x04", u: "\x15", w: "\x17" };

export function CommandInput({ entryId }: { entryId: number }): JSX.Element {
  const threadId = useThread().id;
  const written = useRef<Promise<unknown>>(Promise.resolve());

  /** Commands can overtake each other, and keys must not. */
  async function write(text: string): Promise<void> {
    const writing = written.current.then(() => call("terminal_write", { threadId, entryId, text }));
    written.current = Promise.allSettled([writing]);
    await writing;
  }

  function pass(input: HTMLInputElement): void {
    if (input.value) void write(input.value);
    input.value = "";
  }

  function onKeyDown(event: KeyboardEvent): void {
    const text = (event.ctrlKey ? WITH_CONTROL : KEYS)[event.key];
    if (!text || event.altKey || event.metaKey) return;
    event.preventDefault();
    void write(text);
  }

  return (
    <div className="row command-input">
      <input
        className="mono spacer"
        data-testid="terminal-input"
        aria-label="Type into the command"
        placeholder="Type here; each key goes to the command"
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        onInput={({ currentTarget, nativeEvent }) => nativeEvent.isComposing || pass(currentTarget)}
        onCompositionEnd={({ currentTarget }) => pass(currentTarget)}
        onKeyDown={onKeyDown}
      />
      <button type="button" className="quiet" onClick={() => call("terminal_kill", { threadId, entryId })}>
        End command
      </button>
    </div>
  );
}
