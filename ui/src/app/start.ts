import { create } from "zustand";
import { call, messageOf, on } from "../backend";
import { runAction } from "../controls/actions";
import { hasDialog } from "../controls/keys";
import { watchForAttention } from "./attention";
import { restoreLayout } from "./layout";
import { usePreferences } from "./preferences";
import { follow, refreshAgents, refreshProjects, refreshThreads, showThread, useApp } from "./store";
import { report } from "./toasts";

/** `failure` is why Tiller cannot work at all. */
export const useStart = create<{ started: boolean; failure?: string }>(() => ({ started: false }));

export async function start(): Promise<void> {
  const listening = Promise.all([follow(), watchForAttention(), on("action", fromMenu)]);
  try {
    const [{ projects, lastThreadId, preferences, layout, warning }] = await Promise.all([
      call("app_start", {}),
      listening,
    ]);
    usePreferences.setState(preferences);
    restoreLayout(layout);
    useApp.setState({ projects });
    if (warning) report(warning);
    if (lastThreadId) await showThread(lastThreadId).catch(report);
  } catch (error) {
    return useStart.setState({ started: true, failure: messageOf(error) });
  }
  useStart.setState({ started: true });
  window.addEventListener("focus", () => void Promise.all([refreshProjects(), refreshAgents()]));
  // A long list must not hold up the thread.
  await Promise.all([refreshThreads(), refreshAgents()]);
}

function fromMenu(id: string): void {
  if (id === "app.quit" || !hasDialog()) runAction(id);
}
