// What a command printed, live, with a line to type into it while it runs.

import "./terminal.css";
import { type JSX, type KeyboardEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { call, type Screen } from "../backend";
import { visible } from "../controls/format";
import { useThread } from "../thread/context";
import { pieces } from "./screen";

const SHOWN_CHARACTERS = 20_000;
const CONTROL_KEYS: Record<string, string> = { c: "\x03", d: "\x04" };

export function CommandOutput({ screen }: { screen: Screen }): JSX.Element {
  const [whole, setWhole] = useState(false);
  const isFolded = !whole && screen.text.length > SHOWN_CHARACTERS;
  const text = isFolded ? screen.text.slice(-SHOWN_CHARACTERS).replace(/^.*\n/, "") : screen.text;
  const parts = useMemo(() => pieces(text), [text]);
  const box = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current && parts.length > 0) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [parts]);
  return (
    <pre
      ref={box}
      className="output screen"
      data-testid="screen"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      {isFolded && (
        <button type="button" className="quiet" onClick={() => setWhole(true)}>
          Show earlier output
        </button>
      )}
      {!isFolded && screen.cut && <em className="faint">The beginning of the output was not kept.</em>}
      {parts.map((piece, index) => (
        <span key={index} className={piece.className}>
          {visible(piece.text)}
        </span>
      ))}
    </pre>
  );
}

export function CommandInput({ entryId }: { entryId: number }): JSX.Element {
  const threadId = useThread().id;
  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    const input = event.currentTarget;
    const control = event.ctrlKey && input.value === "" ? CONTROL_KEYS[event.key] : undefined;
    if (event.key !== "Enter" && !control) return;
    event.preventDefault();
    void call("terminal_write", { threadId, entryId, text: control ?? `${input.value}\r` });
    input.value = "";
  }
  return (
    <div className="row command-input">
      <input
        className="mono spacer"
        data-testid="terminal-input"
        aria-label="Type into the command"
        placeholder="Type into the command…"
        autoComplete="off"
        spellCheck={false}
        onKeyDown={onKeyDown}
      />
      <button type="button" className="quiet" onClick={() => call("terminal_kill", { threadId, entryId })}>
        End command
      </button>
    </div>
  );
}
