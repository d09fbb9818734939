import { create } from "zustand";
import { messageOf } from "../backend";

const MOST = 3;

export const useToasts = create<{ messages: string[] }>(() => ({ messages: [] }));

export function report(error: unknown): void {
  const message = messageOf(error);
  useToasts.setState(({ messages }) => ({
    messages: [...messages.filter((each) => each !== message), message].slice(-MOST),
  }));
}

export function dismiss(message: string): void {
  useToasts.setState(({ messages }) => ({ messages: messages.filter((each) => each !== message) }));
}
