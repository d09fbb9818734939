// The actions that belong to no one part of the window.

import { showNextInNeed } from "../attention/attention";
import type { Theme } from "../backend";
import { IN_BROWSER } from "../backend/platform";
import { useAction } from "../controls/actions";
import { useShortcut } from "../controls/keys";
import { useMenuAction } from "../controls/menus";
import { prefer, stepZoom } from "../preferences/preferences";
import { focusComposer } from "../thread/focus";
import { newThread, openProject, tryDemo } from "../workspace/commands";
import { useProjects } from "../workspace/projects";
import { askToQuit } from "../workspace/quit";
import { projectOnScreen } from "../workspace/threads";
import { newThreadInWorktree } from "../worktree/commands";

export function AppActions(): null {
  useMenuAction("project.open", openProject);
  useMenuAction("thread.new", () => inProject(newThread));
  useMenuAction("thread.newInWorktree", () => inProject(newThreadInWorktree));
  useMenuAction("go.waiting", showNextInNeed);
  useMenuAction("go.composer", focusComposer);
  useMenuAction(
    "zoom.in",
    inWindow(() => stepZoom(1)),
  );
  // Where + is a key of its own, and where it is above =.
  useShortcut(
    "Mod+Plus",
    inWindow(() => stepZoom(1)),
  );
  useShortcut(
    "Mod+Shift+Plus",
    inWindow(() => stepZoom(1)),
  );
  useMenuAction(
    "zoom.out",
    inWindow(() => stepZoom(-1)),
  );
  useMenuAction(
    "zoom.reset",
    inWindow(() => prefer(() => ({ zoom: 100 }))),
  );
  useAction({ id: "theme.light", title: "Theme: light" }, () => setTheme("light"));
  useAction({ id: "theme.dark", title: "Theme: dark" }, () => setTheme("dark"));
  useAction({ id: "theme.system", title: "Theme: follow the system" }, () => setTheme("system"));
  useAction({ id: "project.demo", title: "Try the demo agent" }, tryDemo);
  useMenuAction("app.quit", inWindow(askToQuit));
  return null;
}

/** A browser does these itself. */
function inWindow(run: () => unknown): (() => unknown) | undefined {
  return IN_BROWSER ? undefined : run;
}

function setTheme(theme: Theme): Promise<void> {
  return prefer(() => ({ theme }));
}

function inProject(start: (project: string) => Promise<unknown>): Promise<unknown> {
  const project = projectOnScreen() ?? useProjects.getState().projects[0]?.path;
  return project ? start(project) : openProject();
}
