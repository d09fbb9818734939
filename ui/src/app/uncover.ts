// Puts the living page in the place of the early picture, with all that was typed into that.

import { tell } from "../controls/toasts";
import type { Cover } from "../picture/Cover";
import { nextPaint } from "../picture/early";
import { focusComposer } from "../thread/focus";
import { useOnScreen } from "../workspace/onScreen";

/** For details and colours to arrive. A page that still differs then has changed since the picture was checked. */
const PATIENCE_MS = 600;

/** Call it once the page has been rendered. */
export async function uncover(cover: Cover, page: HTMLElement): Promise<void> {
  /** The text that the picture's composer and the page's last had in common. */
  let common = cover.picture.draft;
  const isSameThread = (): boolean => useOnScreen.getState().open?.id === cover.picture.threadId;
  const isIdle = (): boolean => useOnScreen.getState().open?.view.getState().state.turn.phase === "idle";
  const listening = new AbortController();

  function handOver(text: string): void {
    if (text === common) return;
    const draft = useOnScreen.getState().open?.draft;
    const there = draft?.store.getState().text;
    if (draft) draft.type(there === common || !there ? text : `${there}\n\n${text}`);
    else if (text) tell(`You had typed: ${text}`);
    common = text;
  }

  function finish(): void {
    if (listening.signal.aborted) return;
    listening.abort();
    const { value, selectionStart, selectionEnd } = cover.box;
    const unsent = cover.sendings.map(({ text }) => text);
    const stray = isSameThread() ? "" : cover.typeAhead.abandon();
    handOver([...unsent, value, stray].filter(Boolean).join("\n\n"));
    const hasFocus = document.activeElement === cover.box;
    cover.remove();
    if (hasFocus) focusComposer();
    // The composer has rendered its new text by then, and no key has come.
    queueMicrotask(() => {
      const box = page.querySelector<HTMLTextAreaElement>("#composer");
      if (box?.value === value) box.setSelectionRange(selectionStart, selectionEnd);
    });
  }

  for (const type of ["pointerdown", "wheel", "focusin"]) {
    page.addEventListener(type, finish, { capture: true, passive: true, signal: listening.signal });
  }
  const deadline = performance.now() + PATIENCE_MS;
  do {
    await nextPaint();
    while (isSameThread() && !listening.signal.aborted && cover.sendings[0]) {
      handOver(cover.sendings[0].text);
      await new Promise((resolve) => setTimeout(resolve));
      const key = listening.signal.aborted ? undefined : cover.sendings.shift()?.key;
      if (!key) break;
      dispatch(page.querySelector("#composer"), key);
      common = "";
    }
  } while (
    !listening.signal.aborted &&
    (cover.isComposing || (isSameThread() && isIdle() && performance.now() < deadline && !cover.isMatchedBy(page)))
  );
  finish();
  // The composer renders its text first.
  await Promise.resolve();
  await cover.typeAhead.replay(press);
}

/** A shortcut may open a thread or a dialog, which is then where the next keys belong. */
async function press(key: KeyboardEventInit): Promise<void> {
  const [focused, { open }] = [document.activeElement, useOnScreen.getState()];
  const isTaken = !dispatch(focused, key);
  const hasMoved = (): boolean => document.activeElement !== focused || useOnScreen.getState().open !== open;
  const deadline = performance.now() + (isTaken && (key.ctrlKey || key.metaKey) ? PATIENCE_MS : 0);
  while (!hasMoved() && performance.now() < deadline) await nextPaint();
  await nextPaint();
}

function dispatch(target: Element | null, key: KeyboardEventInit): boolean {
  return target?.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true, cancelable: true })) ?? true;
}
