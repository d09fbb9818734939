// Which thread or race is on screen. Only `navigation` changes that.

import { create } from "zustand";
import type { ThreadSummary } from "../backend";
import type { OpenThread } from "../thread/OpenThread";

export const useOnScreen = create<{ open: OpenThread | null; raceId: string | null }>(() => ({
  open: null,
  raceId: null,
}));

export function summaryOnScreen(): ThreadSummary | undefined {
  return useOnScreen.getState().open?.view.getState().state.summary;
}
