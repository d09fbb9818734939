import { useEffect, useState } from "react";
import { call, type LogLine, messageOf } from "../backend";

const POLL_MS = 500;
const KEPT_LINES = 1000;

export function isTraffic(line: LogLine): boolean {
  return line.source === "sent" || line.source === "received";
}

function laneOf(line: LogLine): "output" | "updates" | "calls" {
  if (!isTraffic(line)) return "output";
  return line.text.includes('"session/update"') ? "updates" : "calls";
}

/** Each lane has its own bound, as in the core, so that a long reply pushes out neither stderr nor the requests. */
function trimmed(lines: LogLine[]): LogLine[] {
  const room = { output: KEPT_LINES, updates: KEPT_LINES, calls: KEPT_LINES };
  const fits = (line: LogLine): boolean => room[laneOf(line)]-- > 0;
  return lines.reverse().filter(fits).reverse();
}

/** The agent's log, kept up to date. It is asked for, not pushed, so that it costs nothing while no one looks. */
export function useLog(model: string): { lines: LogLine[]; error: string | null } {
  const [lines, setLines] = useState<LogLine[]>([]);
  const [error, setError] = useState<string | null>(null);
  useEffect(() => {
    let timer: number | undefined;
    let isOver = false;
    async function poll(after: number): Promise<void> {
      let last = after;
      try {
        const added = await call("agent_log", { model, after });
        if (isOver) return;
        last = added.at(-1)?.id ?? after;
        if (added.length > 0) setLines((lines) => trimmed([...lines, ...added]));
        setError(null);
      } catch (error) {
        setError(messageOf(error));
      }
      if (!isOver) timer = window.setTimeout(poll, POLL_MS, last);
    }
    setLines([]);
    void poll(0);
    return () => {
      isOver = true;
      clearTimeout(timer);
    };
  }, [model]);
  return { lines, error };
}
