import { useState } from "react";
import { messageOf } from "../backend";

type Attempt = { busy: boolean; error: string | null; attempt: (work: () => Promise<unknown>) => Promise<void> };

/** For work whose failure belongs beside the control that started it. */
export function useAttempt(): Attempt {
  const [state, setState] = useState<Omit<Attempt, "attempt">>({ busy: false, error: null });
  async function attempt(work: () => Promise<unknown>): Promise<void> {
    setState({ busy: true, error: null });
    try {
      await work();
      setState({ busy: false, error: null });
    } catch (error) {
      setState({ busy: false, error: messageOf(error) });
    }
  }
  return { ...state, attempt };
}
