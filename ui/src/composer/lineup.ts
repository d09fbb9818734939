// The agents that a blank thread's message will go to, if it is to begin a race.

import { call } from "../backend";
import { inform } from "../controls/toasts";
import { useThread, useView } from "../thread/context";
import type { Message } from "../thread/Draft";
import { useUnsent } from "../thread/useUnsent";
import { showRace } from "../workspace/navigation";
import { useOnScreen } from "../workspace/onScreen";
import { useProject } from "../workspace/projects";
import { addToList } from "../workspace/threads";

const MOST_CONTENDERS = 8;
/** The name under which a race's first thread holds the follow-up that is being written. */
export const FOLLOW_UP = "race follow-up";

type Picks = { models: string[]; withChanges: boolean };

export type Lineup = {
  isPossible: boolean;
  /** Null unless a race is being put together. */
  picks: Picks | null;
  toggle: () => void;
  change: (picks: Partial<Picks>) => void;
  add: (model: string) => void;
  start: (message: Message) => Promise<void>;
};

export function useLineup(): Lineup {
  const thread = useThread();
  const project = useProject(useView((view) => view.state.summary.project));
  const isPossible = useView((view) => view.total === 0 && !view.state.summary.branch) && project?.git === true;
  const [kept, keep, forget] = useUnsent<Picks | null>("race", null);
  const picks = isPossible ? kept : null;
  const change = (changed: Partial<Picks>): void => keep({ models: [], withChanges: true, ...picks, ...changed });

  function add(model: string): void {
    const models = [...(picks?.models ?? []), model];
    if (models.length > MOST_CONTENDERS) inform(`A race takes up to ${MOST_CONTENDERS} agents.`);
    else change({ models });
  }

  async function start({ threadId, composer, text }: Message): Promise<void> {
    const { models = [], withChanges } = picks ?? {};
    const threads = await call("race_start", { threadId, composer, text, models, start: { withChanges } });
    forget();
    addToList(threads);
    const raceId = threads[0]?.race?.id;
    if (!raceId || useOnScreen.getState().open !== thread) return;
    // What was typed meanwhile is meant for the race.
    const typed = thread.draft.store.getState().text;
    if (typed) {
      await call("unsent_set", { threadId: threads[0]?.id ?? "", name: FOLLOW_UP, text: JSON.stringify(typed) });
      if (thread.draft.store.getState().text === typed) thread.draft.type("");
    }
    void showRace(raceId);
  }

  return { isPossible, picks, toggle: () => (picks ? forget() : change({})), change, add, start };
}
