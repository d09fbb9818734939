import { useEffect, useEffectEvent, useState } from "react";
import { messageOf, type Screen, type TerminalOutput } from "../backend";

const KEPT_CHARACTERS = 20_000;
const READ_EVERY_MS = 100;

/** Follows a command from its start. `read` waits until there is more. */
export function useOutput(
  read: (from: number) => Promise<TerminalOutput>,
  onEnd: () => void,
): { screen: Screen; error: string | undefined } {
  const [screen, setScreen] = useState<Screen>({ text: "", cut: false });
  const [error, setError] = useState<string>();
  const readFrom = useEffectEvent(read);
  const end = useEffectEvent(onEnd);
  useEffect(() => {
    let isWanted = true;
    async function follow(): Promise<void> {
      for (let from = 0, all = ""; isWanted; ) {
        const { text, next, ended } = await readFrom(from);
        if (ended) return end();
        from = next;
        all = (all + text).slice(-KEPT_CHARACTERS);
        if (isWanted) setScreen({ text: all, cut: all.length === KEPT_CHARACTERS });
        await new Promise((resolve) => setTimeout(resolve, READ_EVERY_MS));
      }
    }
    follow().catch((failure) => isWanted && setError(messageOf(failure)));
    return () => {
      isWanted = false;
    };
  }, []);
  return { screen, error };
}
