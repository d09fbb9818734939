// Find within the thread. The core does the finding, so it reaches entries that the page has never held.

import "./search.css";
import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type JSX, type Ref, useCallback, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { call } from "../backend";
import { IconButton } from "../controls/IconButton";
import { hasDialog } from "../controls/keys";
import { useMenuAction } from "../controls/menus";
import { useAnswer } from "../controls/useAnswer";
import { useThread } from "../thread/context";
import { focusComposer } from "../thread/focus";
import { seek, useSought } from "./sought";

/** The most matches visited in one entry. A letter can occur in a long reply too often to step through. */
const MOST_STOPS = 200;
/** So many matches mean a huge entry, which is too slow to mark again for each letter. */
const WHILE_TYPING_MS = 350;
const FIND_AGAIN_AFTER_MS = 500;

type Stop = { entryId: number; nth: number };

export function FindBar(): JSX.Element | null {
  const [isOpen, setOpen] = useState(false);
  const hasMarks = useSought((state) => state.sought !== null);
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
    if (isOpen) focusComposer();
  }
  useEscape(isOpen || hasMarks, close);
  return isOpen ? <Finder input={input} onClose={close} /> : null;
}

/** Takes Esc before the composer does, where it would stop the turn. Other fields and menus keep theirs. */
function useEscape(isWanted: boolean, run: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== "Escape" || hasDialog() || document.getElementById("suggestions")) return;
    if ((event.target as Element).closest("input:not(.find *), textarea:not(#composer), [role=menu]")) return;
    event.stopPropagation();
    run();
  });
  useEffect(() => {
    if (!isWanted) return;
    const listening = new AbortController();
    window.addEventListener("keydown", (event) => onKeyDown(event), { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, [isWanted]);
}

/** A number that grows now and then while the thread changes. */
function useChanges(): number {
  const { view } = useThread();
  const [changes, setChanges] = useState(0);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const unsubscribe = view.subscribe(() => {
      timer ??= setTimeout(() => {
        timer = undefined;
        setChanges((count) => count + 1);
      }, FIND_AGAIN_AFTER_MS);
    });
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  }, [view]);
  return changes;
}

function Finder({ input, onClose }: { input: Ref<HTMLInputElement>; onClose: () => void }): JSX.Element {
  const threadId = useThread().id;
  const [query, setQuery] = useState("");
  const changes = useChanges();
  // A new function asks again.
  const find = useCallback((query: string) => call("thread_find", { threadId, query }), [threadId, changes]);
  const { query: answered, result, error } = useAnswer(query, find);
  const stops = useMemo(
    () =>
      (result?.entries ?? []).flatMap(([entryId, count]) =>
        Array.from({ length: Math.min(count, MOST_STOPS) }, (_, nth): Stop => ({ entryId, nth })),
      ),
    [result],
  );
  // A thread is read from its end, so the first stop is the last match. Matches that come later do not move it.
  const [current, setCurrent] = useState<Stop & { query: string }>();
  const position = stops.findIndex(
    ({ entryId, nth }) => current?.query === answered && entryId === current.entryId && nth === current.nth,
  );
  function goTo(index: number): void {
    const stop = stops.at(index % stops.length);
    if (stop) setCurrent({ ...stop, query: answered });
  }
  if (position < 0) goTo(-1);
  const stop = position < 0 ? undefined : current;
  const most = (result?.entries ?? []).reduce((most, [, count]) => Math.max(most, count), 0);
  const sought = useRef<string>(undefined);
  const pause = useEffectEvent(() => (most > MOST_STOPS && stop?.query !== sought.current ? WHILE_TYPING_MS : 0));
  useEffect(() => {
    const timer = setTimeout(() => {
      sought.current = stop?.query;
      seek(stop ? { threadId, terms: [stop.query], entryId: stop.entryId, nth: stop.nth } : null);
    }, pause());
    return () => clearTimeout(timer);
  }, [threadId, stop]);

  const hasMore = result?.more || most > MOST_STOPS;
  const count = stop ? `${position + 1} of ${stops.length}${hasMore ? "+" : ""}` : answered.trim() && "No matches";
  return (
    <search className="find" data-testid="find">
      <input
        ref={input}
        aria-label="Find in this thread"
        placeholder="Find in this thread"
        spellCheck={false}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        onKeyDown={({ key, shiftKey }) => key === "Enter" && goTo(position + (shiftKey ? 1 : -1))}
      />
      <span
        className="muted small"
        role="status"
        title="Of a diff or a command's output, the first 64 KiB are searched"
      >
        {error ?? count}
      </span>
      <IconButton
        icon={ChevronUp}
        label="Earlier match"
        shortcut="Enter"
        disabled={!stop}
        onClick={() => goTo(position - 1)}
      />
      <IconButton
        icon={ChevronDown}
        label="Later match"
        shortcut="Shift+Enter"
        disabled={!stop}
        onClick={() => goTo(position + 1)}
      />
      <IconButton icon={X} label="Close find" shortcut="Esc" onClick={onClose} />
    </search>
  );
}
