import { create } from "zustand";
import { watchForAttention } from "../attention/attention";
import { call, messageOf, on } from "../backend";
import { runAction } from "../controls/actions";
import { guardDoubleClicks } from "../controls/clicks";
import { hasDialog } from "../controls/keys";
import { report } from "../controls/toasts";
import { restoreLayout, useLayout } from "../preferences/layout";
import { usePreferences } from "../preferences/preferences";
import { keepFocus } from "../thread/focus";
import { refreshAgents } from "../workspace/agents";
import { followBack } from "../workspace/back";
import { listenToCore } from "../workspace/events";
import { showRace, showThread } from "../workspace/navigation";
import { useOnScreen } from "../workspace/onScreen";
import { usePhone } from "../workspace/phone";
import { refreshProjects, setProjects } from "../workspace/projects";
import { refreshThreads, useThreads } from "../workspace/threads";

const WAIT_FOR_LIST_MS = 60;

/** `failure` is why Tiller cannot work at all. */
export const useStart = create<{ started: boolean; failure?: string }>(() => ({ started: false }));

async function start(): Promise<void> {
  keepFocus();
  guardDoubleClicks();
  const listening = Promise.all([listenToCore(), watchForAttention(), on("action", fromMenu)]);
  try {
    const [{ projects, lastThreadId, preferences, layout, warning }] = await Promise.all([
      call("app_start", {}),
      listening,
    ]);
    usePreferences.setState(preferences);
    restoreLayout(layout);
    setProjects(projects);
    if (warning) report(warning);
    const shown = showLast(lastThreadId).catch(report);
    // One frame for both is quicker than two, but a long list must not hold up the open thread.
    const patience = new Promise((resolve) => usePhone.getState().isPhone || setTimeout(resolve, WAIT_FOR_LIST_MS));
    await Promise.all([shown, Promise.race([refreshThreads().catch(report), patience])]);
  } catch (error) {
    return useStart.setState({ started: true, failure: messageOf(error) });
  }
  // On a phone, what waits for an answer comes before the thread that was read last.
  const { open } = useOnScreen.getState();
  const waitsElsewhere = useThreads
    .getState()
    .threads.some(({ id, activity }) => activity === "waiting" && id !== open?.id);
  usePhone.setState({ showsList: waitsElsewhere });
  useStart.setState({ started: true });
  followBack();
  document.addEventListener("visibilitychange", () => void useOnScreen.getState().open?.draft.save());
  window.addEventListener("focus", () => void Promise.all([refreshProjects(), refreshAgents()]));
  await refreshAgents();
}

/** A launch on a folder has opened another thread since, and that comes first. */
async function showLast(threadId: string | null): Promise<void> {
  const { race } = useLayout.getState();
  if (race?.after === threadId) {
    await refreshThreads();
    if (useThreads.getState().threads.some((thread) => thread.race?.id === race.id)) return showRace(race.id);
  }
  if (threadId) await showThread(threadId);
}

function fromMenu(id: string): void {
  if (id === "app.quit" || !hasDialog()) runAction(id);
}

// This module runs first, so that the core works on its answer while the rest of the script runs.
void start();
