import { createContext, use } from "react";
import { useStore } from "zustand";
import type { OpenThread, ThreadView } from "./OpenThread";

export const ThreadContext = createContext<OpenThread | null>(null);

export function useThread(): OpenThread {
  const thread = use(ThreadContext);
  if (!thread) throw new Error("No thread is open.");
  return thread;
}

export function useView<Part>(select: (view: ThreadView) => Part): Part {
  return useStore(useThread().view, select);
}

/** The resting version while a turn runs. */
export const RUNNING = -1;

/** It changes when a turn begins or ends, and with each entry between turns: whenever Tiller may have changed files. */
export function useRestingVersion(): number {
  return useView((view) => (view.state.turn.phase === "idle" ? view.total : RUNNING));
}

export function useIsIdle(): boolean {
  return useView((view) => view.state.turn.phase === "idle");
}
