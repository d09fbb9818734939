// What the word at the caret can be completed to: a slash command at the start, or an @file anywhere.

import { type KeyboardEvent, useEffect, useState } from "react";
import { call, type SessionInfo } from "../backend";
import { whileWanted } from "../controls/whileWanted";
import { useThread, useView } from "../thread/context";
import { abbreviates, mention } from "./mentions";

const LONGEST_WORD = 300;

type Suggestion = { insert: string; name: string; note: string };

export type Completion = {
  suggestions: Suggestion[];
  /** The one that Enter takes. With none, Enter sends the message. */
  active: number | undefined;
  accept: (suggestion: Suggestion) => void;
  /** True if the list of suggestions handled the key. */
  takes: (event: KeyboardEvent) => boolean;
};

type Replace = (start: number, end: number, text: string) => void;

export function useCompletion(text: string, caret: number, replace: Replace): Completion {
  const threadId = useThread().id;
  const commands = useView((view) => view.session.commands);
  const { word, tail } = wordAt(text, caret);
  const query = word.startsWith("@") ? word.replace(/^@"?/, "") : undefined;
  const [files, setFiles] = useState<string[]>([]);
  const [choice, setChoice] = useState<{ word: string; picked?: number; dismissed?: boolean }>({ word });
  if (choice.word !== word) setChoice({ word });

  useEffect(() => {
    if (query === undefined) return setFiles((files) => (files.length > 0 ? [] : files));
    return whileWanted(call("files_search", { threadId, query }), setFiles);
  }, [threadId, query]);

  const offered = query === undefined ? commandsFor(word, commands) : files.map(fileSuggestion);
  const suggestions = choice.dismissed ? [] : offered;
  const meant = query === undefined ? 0 : files.findIndex((path) => abbreviates(query, path));
  const wanted = choice.picked ?? meant;
  const active = suggestions[wanted] ? wanted : undefined;

  function accept({ insert }: Suggestion): void {
    const end = caret + tail.length;
    replace(caret - word.length, text[end] === " " ? end + 1 : end, `${insert} `);
  }

  function takes({ key, shiftKey }: KeyboardEvent): boolean {
    const chosen = suggestions[active ?? 0];
    if (!chosen || shiftKey) return false;
    const { length } = suggestions;
    const next = { ArrowDown: (active ?? -1) + 1, ArrowUp: (active ?? 0) + length - 1 }[key];
    // If the word is already complete, Enter is left to send the message.
    const isComplete = chosen.insert === word + tail;
    if (next !== undefined) setChoice({ word, picked: next % length });
    else if (key === "Escape") setChoice({ word, dismissed: true });
    else if (key === "Tab" || (key === "Enter" && active !== undefined && !isComplete)) accept(chosen);
    else return false;
    return true;
  }

  return { suggestions, active, accept, takes };
}

/** A command or a mention up to the caret, and the rest of it. */
function wordAt(text: string, caret: number): { word: string; tail: string } {
  const before = text.slice(Math.max(0, caret - LONGEST_WORD), caret);
  const word = before.match(/^\/\S*$|(?<=^|[\s([`])@(?:"[^"\n]*|[^\s"`]*)$/)?.[0] ?? "";
  const rest = word.startsWith('@"') ? /^[^"\n]*"/ : /^[^\s"'`)\],;]*/;
  return { word, tail: text.slice(caret, caret + LONGEST_WORD).match(rest)?.[0] ?? "" };
}

function fileSuggestion(path: string): Suggestion {
  const note = path.replace(/[^/]*\/?$/, "");
  return { insert: mention(path), name: path.slice(note.length), note };
}

function commandsFor(word: string, commands: SessionInfo["commands"]): Suggestion[] {
  if (!word) return [];
  const place = (name: string): number => name.toLowerCase().indexOf(word.slice(1).toLowerCase());
  return commands
    .filter(({ name }) => place(name) >= 0)
    .sort((a, b) => place(a.name) - place(b.name) || Number(`/${b.name}` === word) - Number(`/${a.name}` === word))
    .map(({ name, description, hint }) => ({
      insert: `/${name}`,
      name: `/${name}`,
      note: [hint, description].filter(Boolean).join(" · "),
    }));
}
