// Whether the user has had the chance to see a question, so that a key or a click meant for something else answers nothing.

import { type RefObject, useEffect, useState } from "react";

const LOOK_EVERY_MS = 250;
/** The first look is at once, so these make half a second. */
const LOOKS = 3;
const FIRST_LINE_PX = 10;

/** True once `box` has shown this `content` for a moment. Each look is in a frame, and a hidden window has none. */
export function useSeen(box: RefObject<HTMLElement | null>, content: string): boolean {
  const [seen, setSeen] = useState<string | null>(null);
  useEffect(() => {
    let looks = 0;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let frame = requestAnimationFrame(function look(): void {
      looks = box.current && isUncovered(box.current, FIRST_LINE_PX) ? looks + 1 : 0;
      if (looks === LOOKS) setSeen(content);
      else timer = setTimeout(() => (frame = requestAnimationFrame(look)), LOOK_EVERY_MS);
    });
    return () => {
      clearTimeout(timer);
      cancelAnimationFrame(frame);
    };
  }, [box, content]);
  return seen === content;
}

/** Whether the element is what shows at `depth` pixels below its top edge, by default in its middle. */
export function isUncovered(element: Element, depth?: number): boolean {
  const { left, top, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(left + width / 2, top + (depth ?? height / 2)));
}
