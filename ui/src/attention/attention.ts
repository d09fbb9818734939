// Telling the user that a thread out of sight needs them, and taking them there.

import { type AgentUpdate, call, on, type ThreadState, type ThreadSummary } from "../backend";
import { IN_BROWSER } from "../backend/platform";
import { announce } from "../controls/announcements";
import { inform } from "../controls/toasts";
import { usePreferences } from "../preferences/preferences";
import { showThread } from "../workspace/navigation";
import { useOnScreen } from "../workspace/onScreen";
import { usePhone } from "../workspace/phone";
import { titleOf, useThreads } from "../workspace/threads";

/** The threads whose turns are running, each with the question that it last asked. */
const running = new Map<string, string | undefined>();

export function watchForAttention(): Promise<unknown> {
  useThreads.subscribe(({ threads }) => {
    const waiting = IN_BROWSER ? threads.filter(isWaiting).length : 0;
    document.title = waiting > 0 ? `(${waiting}) Tiller` : "Tiller";
  });
  return on("agent-update", ({ changes }: AgentUpdate) => {
    for (const change of changes) {
      if (change.type !== "state") continue;
      const { state } = change;
      const before = { wasRunning: running.has(state.summary.id), asked: running.get(state.summary.id) };
      if ("since" in state.turn) running.set(state.summary.id, state.decisions[0]?.id);
      else running.delete(state.summary.id);
      tell(state, before);
    }
  });
}

type Before = { wasRunning: boolean; asked: string | undefined };

/** A thread's first question, or its turn's end. */
function reasonToNotify(
  { turn, decisions: [decision] }: ThreadState,
  { wasRunning, asked }: Before,
): string | undefined {
  if (decision) return asked === undefined ? decision.title : undefined;
  if (!wasRunning || turn.phase !== "idle" || !turn.outcome) return undefined;
  if (turn.outcome.type === "failed") return `Failed: ${turn.outcome.message.slice(0, 200)}`;
  return turn.outcome.stopReason === "cancelled" ? undefined : "The turn has ended.";
}

/** Of the thread on screen, a screen reader hears each step. */
function step(state: ThreadState, before: Before): string | undefined {
  const [decision] = state.decisions;
  if (decision) return decision.id === before.asked ? undefined : `Waiting for you. ${decision.title}`;
  if ("since" in state.turn) return before.wasRunning && !before.asked ? undefined : "The agent is working.";
  return before.wasRunning ? (reasonToNotify(state, before) ?? "The turn was stopped.") : undefined;
}

function tell(state: ThreadState, before: Before): void {
  const thread = state.summary;
  const isOnScreen = useOnScreen.getState().open?.id === thread.id;
  const spoken = isOnScreen && step(state, before);
  if (spoken) announce(spoken);
  // Its terminal tells of it.
  const body = !state.fromTerminal && reasonToNotify(state, before);
  if (!body) return;
  const title = titleOf(thread);
  const isCompared = useOnScreen.getState().raceId === thread.race?.id;
  if (!isOnScreen) announce(`${title}: ${body}`);
  const isInSight = (isOnScreen || isCompared) && document.hasFocus();
  if (!isInSight && usePreferences.getState().notifications) void call("notify", { title, body, threadId: thread.id });
}

/** Questions come before unread replies. */
export function showNextInNeed(): Promise<void> {
  const next = nextOther(isWaiting) ?? nextOther((thread) => thread.unread && !thread.archived);
  return showOrSay(next, "No other thread needs you.");
}

export function showNextWaiting(): Promise<void> {
  // A phone's list covers the open thread.
  const { isPhone, showsList } = usePhone.getState();
  const covered = isPhone && showsList ? useThreads.getState().threads.find(isWaiting) : undefined;
  return showOrSay(nextOther(isWaiting) ?? covered, "This is the thread that waits for you.");
}

function isWaiting(thread: ThreadSummary): boolean {
  return thread.activity === "waiting";
}

/** Each call goes on from the thread on screen, the oldest first. */
function nextOther(isWanted: (thread: ThreadSummary) => boolean): ThreadSummary | undefined {
  const { threads } = useThreads.getState();
  const { open } = useOnScreen.getState();
  const here = threads.findIndex((thread) => thread.id === open?.id);
  return [...threads.slice(here + 1), ...threads.slice(0, Math.max(here, 0))].reverse().find(isWanted);
}

async function showOrSay(thread: ThreadSummary | undefined, otherwise: string): Promise<void> {
  if (thread) await showThread(thread.id);
  else inform(otherwise);
}
