import { useEffect, useState } from "react";
import { create } from "zustand";
import { type BranchPosition, call, type Freshness, messageOf, type PullRequest } from "../backend";
import { useThread } from "../thread/context";
import { isOpen } from "./pullRequest";
import { followGit } from "./usePosition";

const FIRST_PAUSE_MS = 30_000;
const LONGEST_PAUSE_MS = 600_000;

/** Counts the pull requests opened here. */
export const useOpened = create(() => 0);

type Followed = { pull: PullRequest | null | undefined; error: string | null; isAsking: boolean };

/**
 * The forge counts requests against the user. So only an open pull request is followed, only while it is on screen,
 * and half as often after each look that brings nothing new. A change of `asked` asks at once.
 */
export function usePullRequest({ branch, pushed, head }: BranchPosition, asked: number): Followed {
  const threadId = useThread().id;
  const [state, setState] = useState<Followed>({ pull: undefined, error: null, isAsking: false });
  const pushedHead = pushed && (pushed.ahead === 0 ? head : "earlier");
  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    let known: PullRequest | null = null;
    let pause = FIRST_PAUSE_MS;
    async function look(freshness: Freshness): Promise<void> {
      setState((state) => ({ ...state, isAsking: true }));
      try {
        const pull = await call("pull_request_status", { threadId, freshness });
        if (!isWanted) return;
        const isNew = JSON.stringify(pull) !== JSON.stringify(known);
        known = pull;
        if (isNew) followGit();
        if (isNew) pause = FIRST_PAUSE_MS;
        setState({ pull, error: null, isAsking: false });
      } catch (error) {
        if (isWanted) setState(({ pull }) => ({ pull, error: messageOf(error), isAsking: false }));
      }
    }
    function wait(): void {
      if (!isWanted || !isOpen(known)) return;
      timer = window.setTimeout(() => (document.hidden ? wait() : look("recent").then(wait)), pause);
      pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
    }
    void look("known").then(() => (isWanted && pushedHead ? look(asked ? "now" : "recent").then(wait) : undefined));
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [threadId, branch, pushedHead, asked]);
  return state;
}
