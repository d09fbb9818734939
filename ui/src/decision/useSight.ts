import { type RefObject, useState } from "react";
import { closePanel } from "../workspace/panel";
import { isUncovered, useSeen } from "./useSeen";

type Sight = {
  isSeen: boolean;
  /** Uncovers the question. True if it was covered, and what the user did then counts as no answer. */
  bringIntoView: () => boolean;
};

/** For a question that shows `content` in `box`. */
export function useSight(box: RefObject<HTMLElement | null>, content: string): Sight {
  const [uncoverings, setUncoverings] = useState(0);
  const isSeen = useSeen(box, `${content} ${uncoverings}`);

  function bringIntoView(): boolean {
    const question = box.current?.closest(".decision");
    if (question && isUncovered(question)) return false;
    closePanel();
    setUncoverings(uncoverings + 1);
    return true;
  }

  return { isSeen, bringIntoView };
}
