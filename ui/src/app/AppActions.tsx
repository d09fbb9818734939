// The actions that belong to no one part of the window.

import { call, type Theme } from "../backend";
import { useAction } from "../controls/actions";
import { plural } from "../controls/format";
import { useShortcut } from "../controls/keys";
import { ask } from "../controls/Question";
import { newThreadInWorktree } from "../worktree/commands";
import { showNextWaiting } from "./attention";
import { saveLayout } from "./layout";
import { useMenuAction } from "./menus";
import { prefer, stepZoom } from "./preferences";
import { focusComposer, newThread, openProject, titleOf, tryDemo, useApp } from "./store";

export function AppActions(): null {
  useMenuAction("project.open", openProject);
  useMenuAction("thread.new", () => inProject(newThread));
  useMenuAction("thread.newInWorktree", () => inProject(newThreadInWorktree));
  useMenuAction("go.waiting", showNextWaiting);
  useMenuAction("go.composer", focusComposer);
  useMenuAction("zoom.in", () => stepZoom(1));
  // Where + is a key of its own, and where it is above =.
  useShortcut("Mod+Plus", () => stepZoom(1));
  useShortcut("Mod+Shift+Plus", () => stepZoom(1));
  useMenuAction("zoom.out", () => stepZoom(-1));
  useMenuAction("zoom.reset", () => prefer(() => ({ zoom: 100 })));
  useAction({ id: "theme.light", title: "Theme: light" }, () => setTheme("light"));
  useAction({ id: "theme.dark", title: "Theme: dark" }, () => setTheme("dark"));
  useAction({ id: "theme.system", title: "Theme: follow the system" }, () => setTheme("system"));
  useAction({ id: "project.demo", title: "Try the demo agent" }, tryDemo);
  useMenuAction("app.quit", askToQuit);
  return null;
}

function setTheme(theme: Theme): Promise<void> {
  return prefer(() => ({ theme }));
}

function inProject(start: (project: string) => Promise<unknown>): Promise<unknown> {
  const { open, projects } = useApp.getState();
  const project = open?.view.getState().state.summary.project ?? projects[0]?.path;
  return project ? start(project) : openProject();
}

async function askToQuit(): Promise<void> {
  const running = await call("threads_running", {});
  if (running.length === 0) return quit();
  const titles = running.map((thread) => `“${titleOf(thread)}”`).join(", ");
  ask({
    title: `Quit with ${plural(running.length, "turn")} running?`,
    body: `Quitting interrupts ${titles}. What was said so far is kept, and you can go on from there.`,
    action: "Quit",
    danger: true,
    run: quit,
  });
}

async function quit(): Promise<void> {
  // A disk that cannot be written must not keep the window open.
  await Promise.allSettled([useApp.getState().open?.draft.save(), saveLayout()]);
  await call("quit", {});
}
