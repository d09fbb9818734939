// Full-text search over every thread.

import "./search.css";
import type { JSX } from "react";
import { create } from "zustand";
import { call, type Hit } from "../backend";
import { timestamp, visible } from "../controls/format";
import { useMenuAction } from "../controls/menus";
import { Picker } from "../controls/Picker";
import { useAnswer } from "../controls/useAnswer";
import { showThread } from "../workspace/navigation";
import { projectName } from "../workspace/projects";
import { titleOf } from "../workspace/threads";
import { seek } from "./sought";

const LIMIT = 50;

/** The query outlasts the dialog, so that going to another result needs no retyping. */
const useSearch = create<{ isOpen: boolean; query: string }>(() => ({ isOpen: false, query: "" }));

export function openSearch(query: string = useSearch.getState().query): void {
  useSearch.setState({ isOpen: true, query });
}

export function Search(): JSX.Element | null {
  useMenuAction("search.open", () => openSearch());
  return useSearch((search) => search.isOpen) ? <OpenSearch /> : null;
}

const search = (query: string): Promise<Hit[]> => call("search", { query, limit: LIMIT });

function OpenSearch(): JSX.Element {
  const query = useSearch((state) => state.query);
  const { query: answered, result: hits = [], error } = useAnswer(query, search);

  function status(): string {
    if (!query.trim())
      return "Finds any part of a word in messages, thoughts, commands, their output, diffs and titles.";
    if (hits.length === LIMIT) return `These are the newest ${LIMIT}. Add a word to narrow them.`;
    if (hits.length > 0) return "";
    return answered === query ? (error ?? "Nothing matches. Try fewer or shorter words.") : "Searching…";
  }

  return (
    <Picker
      title="Search all threads"
      placeholder="Search all threads"
      query={query}
      onQuery={(query) => useSearch.setState({ query })}
      options={hits.map((hit) => ({
        key: `${hit.threadId}/${hit.entryId}`,
        content: <HitRow hit={hit} />,
        choose: () => show(hit, answered),
      }))}
      status={status()}
      onClose={() => useSearch.setState({ isOpen: false })}
    />
  );
}

function HitRow({ hit }: { hit: Hit }): JSX.Element {
  return (
    <div className="hit">
      <div className="row">
        <strong className="clipped">{titleOf(hit)}</strong>
        <span className="keys">
          {projectName(hit.project)} · {timestamp(hit.at)}
        </span>
      </div>
      <p>
        {hit.parts.map(({ text, matched }, index) =>
          matched ? <mark key={String(index)}>{visible(text)}</mark> : visible(text),
        )}
      </p>
    </div>
  );
}

async function show({ threadId, entryId }: Hit, query: string): Promise<void> {
  // First, so that the thread opens at the hit.
  seek(entryId === null ? null : { threadId, entryId, nth: 0, terms: query.split(/\s+/) });
  await showThread(threadId);
}
