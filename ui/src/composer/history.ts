// Earlier prompts on Up and Down, as in a shell.

import { type KeyboardEvent, useRef } from "react";
import { call } from "../backend";
import { useThread } from "../thread/context";

type History = {
  /** The text is an earlier prompt, untouched. */
  isRecalled: boolean;
  /** True if it handled the key: only in an empty composer, or on a recalled prompt. */
  takes: (event: KeyboardEvent) => boolean;
};

export function useHistory(text: string, show: (text: string) => void): History {
  const threadId = useThread().id;
  const place = useRef({ prompts: [] as string[], index: -1 });
  const isRecalled = text === place.current.prompts[place.current.index];

  async function move(step: number): Promise<void> {
    if (text === "") place.current = { prompts: await call("thread_prompts", { threadId }), index: -1 };
    const { prompts, index } = place.current;
    place.current.index = Math.min(index + step, prompts.length - 1);
    show(prompts[place.current.index] ?? "");
  }

  function takes({ key, altKey, shiftKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
    const step = key === "ArrowUp" && (isRecalled || text === "") ? 1 : key === "ArrowDown" && isRecalled ? -1 : 0;
    if (step === 0 || altKey || shiftKey || ctrlKey || metaKey) return false;
    void move(step);
    return true;
  }

  return { isRecalled, takes };
}
