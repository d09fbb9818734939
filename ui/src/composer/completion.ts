// What the word at the caret can be completed to: a slash command at the start, or an @file anywhere.

import { type KeyboardEvent, useEffect, useState } from "react";
import { call } from "../backend";
import { baseName } from "../controls/format";
import { whileWanted } from "../controls/whileWanted";
import { useThread, useView } from "../thread/context";

type Suggestion = { insert: string; name: string; note: string };

export type Completion = {
  suggestions: Suggestion[];
  active: number;
  accept: (suggestion: Suggestion) => void;
  /** True if the list of suggestions handled the key. */
  takes: (event: KeyboardEvent) => boolean;
};

function mention(path: string): string {
  return /\s/.test(path) ? `@"${path}"` : `@${path}`;
}

/** A file in the project goes by its short path. */
export function mentionFrom(project: string, path: string): string {
  const isInside = path.startsWith(project) && /[\\/]/.test(path.charAt(project.length));
  return mention(isInside ? path.slice(project.length + 1) : path);
}

/** `replace` puts text in place of the characters from `start` to the caret. */
export function useCompletion(text: string, caret: number, replace: (start: number, text: string) => void): Completion {
  const threadId = useThread().id;
  const commands = useView((view) => view.session.commands);
  const before = text.slice(Math.max(0, caret - 300), caret);
  const word = before.match(/^\/\S*$|(?<=^|[\s(])@[^\s"]*$/)?.[0] ?? "";
  const [files, setFiles] = useState<string[]>([]);
  const [moved, setMoved] = useState({ word, active: 0, dismissed: false });
  const { active, dismissed } = moved.word === word ? moved : { active: 0, dismissed: false };

  useEffect(() => {
    if (!word.startsWith("@")) return setFiles((files) => (files.length > 0 ? [] : files));
    return whileWanted(call("files_search", { threadId, query: word.slice(1) }), setFiles);
  }, [threadId, word]);

  let suggestions: Suggestion[] = [];
  if (word.startsWith("@") && !dismissed) {
    suggestions = files.map((path) => ({
      insert: mention(path),
      name: baseName(path),
      note: path.replace(/[^/]*$/, ""),
    }));
  } else if (word.startsWith("/") && !dismissed) {
    const place = (name: string): number => name.toLowerCase().indexOf(word.slice(1).toLowerCase());
    suggestions = commands
      .filter(({ name }) => place(name) >= 0)
      .sort((a, b) => place(a.name) - place(b.name) || Number(`/${b.name}` === word) - Number(`/${a.name}` === word))
      .map(({ name, description, hint }) => ({
        insert: `/${name}`,
        name: `/${name}`,
        note: [hint, description].filter(Boolean).join(" · "),
      }));
  }

  const accept = ({ insert }: Suggestion): void => replace(caret - word.length, `${insert} `);

  function takes({ key, shiftKey }: KeyboardEvent): boolean {
    const chosen = suggestions[active];
    if (!chosen || shiftKey) return false;
    const step = { ArrowDown: 1, ArrowUp: suggestions.length - 1 }[key];
    if (step !== undefined) setMoved({ word, active: (active + step) % suggestions.length, dismissed });
    else if (key === "Escape") setMoved({ word, active, dismissed: true });
    // If the word is already complete, Enter is left to send the message.
    else if (key === "Tab" || (key === "Enter" && chosen.insert !== word)) accept(chosen);
    else return false;
    return true;
  }

  return { suggestions, active, accept, takes };
}
