// Restarting an agent. It asks first if that would end a turn.

import { call, type ThreadSummary } from "../backend";
import { plural } from "../controls/format";
import { ask } from "../controls/Question";
import { useThreads } from "./threads";

/** One process serves all of a project's threads with that agent, so a restart ends their turns too. */
export function restartAgent({ id, cwd, model }: ThreadSummary): void {
  const titles = busyWith(model).flatMap((thread) => (thread.cwd === cwd ? [`“${thread.title}”`] : []));
  restart(titles.join(", "), () => call("agent_restart", { threadId: id }));
}

export function restartEverywhere(model: string): void {
  const count = busyWith(model).length;
  restart(count > 0 ? plural(count, "thread") : "", () => call("agent_restart_everywhere", { model }));
}

function busyWith(model: string | null): ThreadSummary[] {
  return useThreads.getState().threads.filter((thread) => thread.model === model && thread.activity !== "idle");
}

/** `busy` names the threads at work, and is empty if none is. */
function restart(busy: string, run: () => Promise<unknown>): void {
  if (!busy) return void run();
  ask({
    title: "Restart the agent?",
    body: `This ends the running turn of ${busy}. What was said so far is kept.`,
    action: "Restart",
    danger: true,
    run,
  });
}
