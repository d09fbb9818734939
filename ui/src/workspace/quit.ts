// Closing the window. Its turns can go on without it.

import { call, type OnClose, type ThreadSummary } from "../backend";
import { plural } from "../controls/format";
import { ask } from "../controls/Question";
import { saveLayout } from "../preferences/layout";
import { prefer, preferencesSaved, usePreferences } from "../preferences/preferences";
import { isConnected } from "./connection";
import { useOnScreen } from "./onScreen";
import { titleOf } from "./threads";

export async function askToQuit(): Promise<unknown> {
  if (!isConnected()) return quitUnsaved();
  const all = await call("threads_at_work", {});
  // Quitting does nothing to a turn that runs elsewhere.
  const atWork = all.filter((thread) => !thread.goesOn);
  const { onClose } = usePreferences.getState();
  if (atWork.length === 0 || onClose !== "ask") return quit(onClose === "stop" ? atWork : []);
  const turns = atWork.filter((thread) => thread.activity !== "idle").length;
  const remote = all.filter((thread) => thread.goesOn);
  const aside = remote.length > 0 ? ` The remote work in ${titles(remote)} goes on either way.` : "";
  const choose =
    (onClose: OnClose) =>
    async ({ checked }: { checked: boolean }) => {
      if (checked) await prefer(() => ({ onClose }));
      await quit(onClose === "stop" ? atWork : []);
    };
  return ask({
    title: `Quit with ${turns > 0 ? plural(turns, "turn") : "commands"} running?`,
    body: `${titles(atWork)} can go on without the window, and Tiller tells you when you are needed. If you stop, what was said so far is kept.${aside}`,
    checkbox: "Remember my choice",
    other: { action: "Stop and quit", run: choose("stop") },
    action: "Keep working",
    run: choose("keepWorking"),
  });
}

function titles(threads: ThreadSummary[]): string {
  return threads.map((thread) => `“${titleOf(thread)}”`).join(", ");
}

function quitUnsaved(): unknown {
  const { text, sending } = useOnScreen.getState().open?.draft.store.getState() ?? {};
  if (!text && !sending?.length) return call("quit", {});
  return ask({
    title: "Quit while Tiller is not connected?",
    body: "What you have typed since the link broke is not saved. Copy it first if you need it.",
    action: "Quit",
    danger: true,
    run: () => call("quit", {}),
  });
}

async function quit(toStop: ThreadSummary[]): Promise<void> {
  const stops = toStop.map(({ id }) => call("thread_interrupt", { threadId: id }));
  // A disk that cannot be written must not keep the window open.
  await Promise.allSettled([...stops, useOnScreen.getState().open?.save(), saveLayout(), preferencesSaved()]);
  await call("quit", {});
}
