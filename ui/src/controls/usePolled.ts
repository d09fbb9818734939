import { useCallback, useEffect, useEffectEvent, useState } from "react";
import { messageOf } from "../backend";

type Polled<Value> = { value: Value | undefined; error: string | null; refresh: () => void };

/** What is slow to ask is asked less often, so that looking takes at most about a twentieth of the time. */
const PAUSE_FOR_EACH_MS = 20;

/**
 * Something that can change outside Tiller. It is asked for again when `version` changes, when the window gets the
 * focus, and with `everyMs` for as long as the page is visible.
 */
export function usePolled<Value>(ask: () => Promise<Value>, version: unknown, everyMs?: number): Polled<Value> {
  const [state, setState] = useState<Omit<Polled<Value>, "refresh">>({ value: undefined, error: null });
  const [refreshes, setRefreshes] = useState(0);
  const refresh = useCallback(() => setRefreshes((count) => count + 1), []);
  const askLatest = useEffectEvent(ask);

  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    async function look(): Promise<void> {
      const began = performance.now();
      try {
        const value = await askLatest();
        const isKnown = (known: typeof state): boolean =>
          known.error === null && (known.value === value || JSON.stringify(known.value) === JSON.stringify(value));
        if (isWanted) setState((known) => (isKnown(known) ? known : { value, error: null }));
      } catch (error) {
        if (isWanted) setState(({ value }) => ({ value, error: messageOf(error) }));
      }
      if (isWanted && everyMs) wait(Math.max(everyMs, PAUSE_FOR_EACH_MS * (performance.now() - began)));
    }
    function wait(pause: number): void {
      timer = window.setTimeout(() => (document.hidden ? wait(pause) : look()), pause);
    }
    void look();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [version, refreshes, everyMs]);

  useEffect(() => {
    window.addEventListener("focus", refresh);
    return () => window.removeEventListener("focus", refresh);
  }, [refresh]);

  return { ...state, refresh };
}
