import { call } from "../backend";
import { plural } from "../controls/format";
import { ask } from "../controls/Question";
import { saveLayout } from "../preferences/layout";
import { preferencesSaved } from "../preferences/preferences";
import { useOnScreen } from "./onScreen";
import { titleOf } from "./threads";

export async function askToQuit(): Promise<void> {
  const running = await call("threads_running", {});
  if (running.length === 0) return quit();
  const titles = running.map((thread) => `“${titleOf(thread)}”`).join(", ");
  ask({
    title: `Quit with ${plural(running.length, "turn")} running?`,
    body: `Quitting interrupts ${titles}. What was said so far is kept, and you can go on from there.`,
    action: "Quit",
    danger: true,
    run: quit,
  });
}

async function quit(): Promise<void> {
  // A disk that cannot be written must not keep the window open.
  await Promise.allSettled([useOnScreen.getState().open?.save(), saveLayout(), preferencesSaved()]);
  await call("quit", {});
}
