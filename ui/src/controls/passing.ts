// Counts what is on screen in a state that the next launch would not bring back.

import { useEffect } from "react";

let count = 0;

export function usePassingState(isPassing: boolean): void {
  useEffect(() => {
    if (!isPassing) return;
    count += 1;
    return () => {
      count -= 1;
    };
  }, [isPassing]);
}

export function hasPassingState(): boolean {
  return count > 0;
}
