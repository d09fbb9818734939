// Whenever the window has come to rest, a picture of it is stored for the next launch.

import { call } from "../backend";
import { hasDialog } from "../controls/keys";
import { hasPassingState } from "../controls/passing";
import { takePicture } from "../picture/take";
import { useLayout } from "../preferences/layout";
import { usePreferences } from "../preferences/preferences";
import { useAgents } from "../workspace/agents";
import { isConnected } from "../workspace/connection";
import { useOnScreen } from "../workspace/onScreen";
import { useProjects } from "../workspace/projects";
import { useThreads } from "../workspace/threads";

/** The draft and the layout have been saved by then. */
const AT_REST_AFTER_MS = 600;
/** For the page to hear of, and draw, all that the stamp stands for. */
const CATCH_UP_MS = 400;

export function keepPicture(page: HTMLElement): void {
  let changes = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let subscriptions: (() => void)[] = [];
  let stored = "";

  function changed(): void {
    changes += 1;
    clearTimeout(timer);
    // Without a picture the next launch is only slower.
    timer = setTimeout(() => store().catch(console.warn), AT_REST_AFTER_MS);
  }

  async function store(): Promise<void> {
    const { open } = useOnScreen.getState();
    if (open?.view.getState().state.turn.phase !== "idle" || !isConnected()) return;
    const before = changes;
    const stamp = await call("picture_stamp", {});
    await new Promise((resolve) => setTimeout(resolve, CATCH_UP_MS));
    const panes = page.firstElementChild;
    if (!stamp || changes !== before || !panes?.matches(".panes") || hasPassingState() || hasDialog()) return;
    const taken = takePicture(panes, open.id, open.draft.store.getState().text);
    const picture = JSON.stringify(taken);
    if (!taken || stamp + picture === stored) return;
    if (await call("picture_save", { stamp, picture })) stored = stamp + picture;
  }

  function followThread(): void {
    const { open } = useOnScreen.getState();
    for (const unsubscribe of subscriptions) unsubscribe();
    subscriptions = open ? [open.view, open.draft.store, open.unsent.store].map((each) => each.subscribe(changed)) : [];
    changed();
  }

  for (const each of [useThreads, useProjects, useAgents, useLayout, usePreferences]) each.subscribe(changed);
  for (const type of ["resize", "scroll", "click", "keyup"])
    addEventListener(type, changed, { capture: true, passive: true });
  useOnScreen.subscribe(followThread);
  followThread();
}
