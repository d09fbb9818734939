// What a screen reader is to say, wherever the focus is.

import { useEffect } from "react";
import { create } from "zustand";
import { call } from "../backend";
import { WINDOW_ANNOUNCES } from "../backend/platform";

const MOST_LETTERS = 400;

/** The count tells a sentence from the same one before it. */
export const useAnnouncement = create<{ text: string; count: number }>(() => ({ text: "", count: 0 }));

export function announce(whole: string): void {
  const text = [...whole].slice(0, MOST_LETTERS).join("");
  useAnnouncement.setState(({ count }) => ({ text, count: count + 1 }));
  // Showing this failure would be announced in turn.
  if (WINDOW_ANNOUNCES) call("announce", { text }).catch(console.error);
}

/** Announces the text when it appears or changes. */
export function useAnnounced(text: string | undefined): void {
  useEffect(() => void (text && announce(text)), [text]);
}
