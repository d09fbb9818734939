// Find within the thread. The core does the finding, so it reaches entries that the page has never held.

import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type JSX, type KeyboardEvent, type Ref, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { call } from "../backend";
import { IconButton } from "../controls/IconButton";
import { useMenuAction } from "../controls/menus";
import { useThread } from "../thread/context";
import { focusComposer } from "../thread/focus";
import { seek } from "./sought";
import { useAnswer } from "./useAnswer";

/** The most matches visited in one entry. A letter can occur in a long reply too often to step through. */
const MOST_STOPS = 200;

export function FindBar(): JSX.Element | null {
  const [isOpen, setOpen] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  useMenuAction("thread.find", () => {
    setOpen(true);
    input.current?.focus();
    input.current?.select();
  });
  useEffect(() => {
    if (isOpen) input.current?.focus();
  }, [isOpen]);
  function close(): void {
    setOpen(false);
    seek(null);
    focusComposer();
  }
  return isOpen ? <Finder input={input} onClose={close} /> : null;
}

function Finder({ input, onClose }: { input: Ref<HTMLInputElement>; onClose: () => void }): JSX.Element {
  const threadId = useThread().id;
  const [query, setQuery] = useState("");
  const find = useCallback((query: string) => call("thread_find", { threadId, query }), [threadId]);
  const { query: answered, result, error } = useAnswer(query, find);
  const stops = useMemo(
    () =>
      (result?.entries ?? []).flatMap(([entryId, count]) =>
        Array.from({ length: Math.min(count, MOST_STOPS) }, (_, nth) => ({ entryId, nth })),
      ),
    [result],
  );
  // A thread is read from its end, so the first stop is the last match.
  const [stepsBack, setStepsBack] = useState(0);
  const position = stops.length - 1 - (((stepsBack % stops.length) + stops.length) % stops.length);
  const stop = stops[position];
  useEffect(() => seek(stop ? { threadId, terms: [answered], ...stop } : null), [threadId, answered, stop]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") onClose();
    else if (event.key === "Enter") setStepsBack(stepsBack + (event.shiftKey ? -1 : 1));
  }

  const count = stop ? `${position + 1} of ${stops.length}${result?.more ? "+" : ""}` : answered.trim() && "No matches";
  return (
    <search className="find floating" data-testid="find">
      <input
        ref={input}
        aria-label="Find in this thread"
        placeholder="Find in this thread"
        spellCheck={false}
        value={query}
        onChange={(event) => {
          setQuery(event.target.value);
          setStepsBack(0);
        }}
        onKeyDown={onKeyDown}
      />
      <span className="muted small" role="status">
        {error ?? count}
      </span>
      <IconButton
        icon={ChevronUp}
        label="Earlier match"
        shortcut="Enter"
        disabled={!stop}
        onClick={() => setStepsBack(stepsBack + 1)}
      />
      <IconButton
        icon={ChevronDown}
        label="Later match"
        shortcut="Shift+Enter"
        disabled={!stop}
        onClick={() => setStepsBack(stepsBack - 1)}
      />
      <IconButton icon={X} label="Close find" shortcut="Esc" onClick={onClose} />
    </search>
  );
}
