import { useEffect, useRef, useState } from "react";
import { messageOf } from "../backend";

type Answer<Result> = { query: string; result?: Result; error?: string };

/** The latest answer to a query that is being typed. One request runs at a time, and outdated queries are skipped. */
export function useAnswer<Result>(query: string, ask: (query: string) => Promise<Result>): Answer<Result> {
  const [answer, setAnswer] = useState<Answer<Result>>({ query: "" });
  const asking = useRef<Promise<void>>(Promise.resolve());
  useEffect(() => {
    let isWanted = true;
    asking.current = asking.current.then(async () => {
      if (!isWanted) return;
      try {
        setAnswer({ query, result: await ask(query) });
      } catch (error) {
        setAnswer({ query, error: messageOf(error) });
      }
    });
    return () => {
      isWanted = false;
    };
  }, [query, ask]);
  return answer;
}
