// The actions that take a thread's work on, and their dialogs. All behind them loads on first use.

import type { ComponentType, JSX } from "react";
import { IS_LOCAL } from "../backend/platform";
import { useAction } from "../controls/actions";
import { onDemand } from "../controls/onDemand";
import { useView } from "../thread/context";
import { focusComposer } from "../thread/focus";
import { copyPath, openFolder } from "../workspace/editor";
import { GO_TO_FILE_KEY, TERMINAL_KEY, uncoverThread, usePanel } from "../workspace/panel";
import { type Dialog, openDialog, useRequests } from "../workspace/requests";

const DIALOGS: Record<Dialog, ComponentType> = {
  check: onDemand(async () => (await import("../check/CheckDialog")).CheckDialog),
  commit: onDemand(async () => (await import("../commit/CommitDialog")).CommitDialog),
  goToFile: onDemand(async () => (await import("../files/GoToFile")).GoToFile),
  pullRequest: onDemand(async () => (await import("../branch/PullRequestDialog")).PullRequestDialog),
};

export function OnRequest(): JSX.Element | null {
  const threadId = useView((view) => view.state.summary.id);
  const cwd = useView((view) => view.state.summary.cwd);
  const dialog = useRequests((requests) => requests.dialog);
  useAction({ id: "check.run", title: "Run the check", shortcut: "F8" }, runCheck);
  useAction({ id: "check.settings", title: "Check settings…" }, () => openDialog("check"));
  useAction({ id: "commit", title: "Commit this thread's changes…", shortcut: "Alt+Shift+C" }, () =>
    openDialog("commit"),
  );
  useAction({ id: "pullRequest", title: "Open a pull request…" }, () => openDialog("pullRequest"));
  useAction({ id: "files.goTo", title: "Go to file…", shortcut: GO_TO_FILE_KEY }, () => openDialog("goToFile"));
  useAction({ id: "shell.goTo", title: "Go to your terminal, or back", shortcut: TERMINAL_KEY }, goToTerminal);
  useAction({ id: "folder.copy", title: "Copy the path of the thread's folder" }, () => copyPath(cwd));
  useAction(
    { id: "folder.open", title: "Open the thread's folder" },
    IS_LOCAL ? () => openFolder(threadId) : undefined,
  );
  const Shown = dialog && DIALOGS[dialog];
  return Shown && <Shown />;
}

function runCheck(): void {
  useRequests.setState({ wantsCheck: true });
  usePanel.setState({ tab: "changes" });
}

function goToTerminal(): void {
  if (document.activeElement?.closest(".shell")) {
    uncoverThread();
    focusComposer();
  } else {
    useRequests.setState({ wantsTerminal: true });
    usePanel.setState({ tab: "terminals" });
  }
}
