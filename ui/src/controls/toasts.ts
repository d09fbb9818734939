import { create } from "zustand";
import { messageOf } from "../backend";
import { announce } from "./announcements";

const MOST = 3;
const INFORM_FOR_MS = 4000;
const OFFER_UNDO_FOR_MS = 12_000;

type Toast = { level: "info" | "error"; message: string; undo?: () => unknown };

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

function show(toast: Toast): void {
  dismiss(toast.message);
  announce(toast.message);
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts, toast].slice(-MOST) }));
}

/** Shows an error until the user dismisses it. */
export function report(error: unknown): void {
  show({ level: "error", message: messageOf(error) });
}

/** Shows what the user may want to copy, until they dismiss it. */
export function tell(message: string): void {
  show({ level: "info", message });
}

export function inform(message: string, undo?: () => unknown): void {
  const toast: Toast = { level: "info", message, undo };
  show(toast);
  const expire = (): unknown => useToasts.getState().toasts.includes(toast) && dismiss(message);
  setTimeout(expire, undo ? OFFER_UNDO_FOR_MS : INFORM_FOR_MS);
}

export function dismiss(message: string): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((each) => each.message !== message) }));
}
