// Every action that is possible now, and every thread by its title.

import { MessageSquare, Search } from "lucide-react";
import { type JSX, useState } from "react";
import { type Action, currentActions } from "../controls/actions";
import { useShortcut } from "../controls/keys";
import { inMenuOrder, useMenuAction } from "../controls/menus";
import { type Option, Picker } from "../controls/Picker";
import { Shortcut } from "../controls/Shortcut";
import { fold } from "../search/fold";
import { openSearch } from "../search/Search";
import { newThread } from "../workspace/commands";
import { showThread } from "../workspace/navigation";
import { useOnScreen } from "../workspace/onScreen";
import { projectName, useProjects } from "../workspace/projects";
import { titleOf, useThreads } from "../workspace/threads";

const MOST_THREADS = 30;
const RECENT_THREADS = 4;

export function Palette(): JSX.Element | null {
  const [isOpen, setOpen] = useState(false);
  const open = (): void => setOpen(true);
  useMenuAction("palette.open", open);
  // The palette's shortcuts in common editors.
  useShortcut("Mod+P", open);
  useShortcut("Mod+Shift+P", open);
  return isOpen ? <OpenPalette onClose={() => setOpen(false)} /> : null;
}

function OpenPalette({ onClose }: { onClose: () => void }): JSX.Element {
  const [query, setQuery] = useState("");
  // Gathered once, so that the rows do not move while the user chooses.
  const [{ actions, threads }] = useState(gather);
  const words = fold(query).split(" ").filter(Boolean);
  const fits = ({ text }: { text: string }): boolean => words.every((word) => text.includes(word));
  const begins = ({ text }: { text: string }): number => Number(text.startsWith(words.join(" ")));

  const actionOptions = actions
    .filter(fits)
    .sort((a, b) => begins(b) - begins(a))
    .map(({ id, title, shortcut, run }) => ({
      key: id,
      choose: run,
      content: (
        <>
          <span className="clipped">{title}</span>
          {shortcut && <Shortcut shortcut={shortcut} />}
        </>
      ),
    }));
  const threadOptions = threads
    .filter(fits)
    .slice(0, words.length > 0 ? MOST_THREADS : RECENT_THREADS)
    .map(({ id, title, where }) => ({
      key: id,
      choose: () => showThread(id),
      content: (
        <>
          <MessageSquare />
          <span className="clipped">{title}</span>
          <span className="keys">{where}</span>
        </>
      ),
    }));
  const search: Option = {
    key: "search",
    choose: () => openSearch(query),
    content: (
      <>
        <Search />
        <span className="clipped">Search all threads for “{query.trim()}”</span>
      </>
    ),
  };
  return (
    <Picker
      title="Command palette"
      placeholder="Type a command, or a thread's title"
      query={query}
      onQuery={setQuery}
      options={words.length > 0 ? [...actionOptions, ...threadOptions, search] : [...threadOptions, ...actionOptions]}
      onClose={onClose}
    />
  );
}

type Gathered = {
  actions: (Action & { text: string })[];
  threads: { id: string; title: string; where: string; text: string }[];
};

function gather(): Gathered {
  const { threads } = useThreads.getState();
  const { projects } = useProjects.getState();
  const { open } = useOnScreen.getState();
  const inProjects = projects.map(({ path, name }) => ({
    id: `thread.new ${path}`,
    title: `New thread in ${name}`,
    run: () => newThread(path),
  }));
  const actions = [...currentActions().filter(({ id }) => id !== "palette.open"), ...inProjects];
  return {
    actions: actions.map((action) => ({ ...action, text: fold(action.title) })).sort(inMenuOrder),
    threads: threads
      .filter((thread) => thread.id !== open?.id)
      .map((thread) => {
        const title = titleOf(thread);
        const where = `${projectName(thread.project)}${thread.archived ? ", archived" : ""}`;
        return { id: thread.id, title, where, text: fold(`${title} ${where}`) };
      }),
  };
}
