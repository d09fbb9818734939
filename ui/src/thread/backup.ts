// What a browser has typed or sent that the service has not confirmed. A phone may drop the page at any moment.

import { IN_BROWSER } from "../backend/platform";

type Kind = "typed" | "sent";

/** Keeps `text` for as long as `work` takes. */
export async function backedUp(threadId: string, kind: Kind, text: string, work: Promise<unknown>): Promise<void> {
  if (!IN_BROWSER) return void (await work);
  const key = `${kind} ${threadId}`;
  try {
    localStorage.setItem(key, text);
  } catch (error) {
    // It is too long for the browser's storage. The service still gets it.
    console.warn(error);
  }
  await work.finally(() => localStorage.getItem(key) === text && localStorage.removeItem(key));
}

/** The stored draft, with what an earlier page did not get through. `messages` are the thread's latest. */
export function withBackup(threadId: string, draft: string, messages: string[]): string {
  if (!IN_BROWSER) return draft;
  const [sent, typed] = ["sent", "typed"].map((kind) => {
    const text = localStorage.getItem(`${kind} ${threadId}`) ?? "";
    localStorage.removeItem(`${kind} ${threadId}`);
    return text;
  });
  const unsent = messages.some((message) => message.includes(sent ?? "")) ? "" : sent;
  return [unsent ?? "", typed ?? ""].reduce(join, draft);
}

function join(first: string, second: string): string {
  if (second.includes(first)) return second;
  return first.includes(second) ? first : `${first}\n\n${second}`;
}
