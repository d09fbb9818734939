// Holds back earlier rows at first: before the list has measured any it draws too many, and each may be a long reply.

import { useEffect, useState } from "react";
import { useThread } from "../thread/context";
import type { ThreadView } from "../thread/OpenThread";

const SCREENFUL_CHARACTERS = 8000;
const MEASURING_FRAMES = 4;

/** The first entry that is worth drawing in a thread that has just opened at its end. It soon becomes 0. */
export function useFirstDrawn(opensAtEnd: boolean): number {
  const { view } = useThread();
  const [first, setFirst] = useState(() => (opensAtEnd ? lastScreenful(view.getState()) : 0));
  useEffect(() => {
    let left = MEASURING_FRAMES;
    let frame = requestAnimationFrame(function count(): void {
      if (--left > 0) frame = requestAnimationFrame(count);
      else setFirst(0);
    });
    return () => cancelAnimationFrame(frame);
  }, []);
  return first;
}

function lastScreenful({ entries, total }: ThreadView): number {
  let characters = 0;
  for (let entry = entries.get(total - 1); entry; entry = entries.get(entry.id - 1)) {
    if (entry.kind === "agent") characters += entry.text.length;
    if (characters > SCREENFUL_CHARACTERS) return entry.id;
  }
  return 0;
}
