// The match that the transcript should show, whether a search over all threads or one within it found it.

import { create } from "zustand";

export type Sought = {
  threadId: string;
  terms: string[];
  entryId: number;
  /** Which of the entry's matches, from 0. */
  nth: number;
};

export const useSought = create<{ sought: Sought | null }>(() => ({ sought: null }));

export function seek(sought: Sought | null): void {
  useSought.setState({ sought });
}

/** For a thread that leaves the screen. What is sought in the next one stays. */
export function stopSeekingIn(threadId: string): void {
  if (useSought.getState().sought?.threadId === threadId) seek(null);
}
