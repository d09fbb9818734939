// A phone's Back closes the panel, then goes to the list of threads, and only then leaves Tiller.

import { closePanel, usePanel } from "./panel";
import { usePhone } from "./phone";

const LIST = 0;
const THREAD = 1;
const PANEL = 2;

let isGoingBack = false;

export function followBack(): void {
  usePhone.subscribe(matchHistory);
  usePanel.subscribe(matchHistory);
  addEventListener("popstate", onPopState);
  matchHistory();
}

function depthOnScreen(): number {
  if (usePhone.getState().showsList) return LIST;
  return usePanel.getState().tab ? PANEL : THREAD;
}

function depthInHistory(): number {
  return history.state?.depth ?? LIST;
}

function matchHistory(): void {
  if (!usePhone.getState().isPhone || isGoingBack) return;
  while (depthInHistory() < depthOnScreen()) history.pushState({ depth: depthInHistory() + 1 }, "");
  isGoingBack = depthInHistory() > depthOnScreen();
  if (isGoingBack) history.go(depthOnScreen() - depthInHistory());
}

function onPopState(): void {
  if (!isGoingBack && usePhone.getState().isPhone) {
    isGoingBack = true;
    if (depthInHistory() < PANEL) closePanel();
    usePhone.setState({ showsList: depthInHistory() === LIST });
  }
  isGoingBack = false;
  matchHistory();
}
