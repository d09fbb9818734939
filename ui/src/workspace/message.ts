// Handing things from the side panel to the conversation.

import { call } from "../backend";
import { inform } from "../controls/toasts";
import { focusComposer } from "../thread/focus";
import type { OpenThread } from "../thread/OpenThread";
import { uncoverThread } from "./panel";

export const ADD_TO_MESSAGE_KEY = "Alt+M";

/** Puts text at the end of the message that is being written. */
export function addToMessage({ draft }: OpenThread, text: string): void {
  const typed = draft.store.getState().text;
  const gap = text.includes("\n") ? "\n" : " ";
  draft.type(typed === "" || typed.endsWith(gap) ? typed + text : typed + gap + text);
  uncoverThread();
  requestAnimationFrame(() => {
    focusComposer();
    const box = document.getElementById("composer");
    if (box instanceof HTMLTextAreaElement) box.setSelectionRange(box.value.length, box.value.length);
  });
}

export async function tellAgent(thread: OpenThread, request: string, quote: string): Promise<void> {
  await handOver(thread, () => call("agent_tell", { threadId: thread.id, request, quote }));
}

export async function handOver({ view }: OpenThread, send: () => Promise<unknown>): Promise<void> {
  const waits = view.getState().state.turn.phase !== "idle";
  await send();
  if (waits) inform("It goes to the agent when this turn ends.");
  uncoverThread();
}
