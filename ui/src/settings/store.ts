// Which page of Settings is open, and what the files say.

import { create } from "zustand";
import { call, type McpOverview, type SettingsView } from "../backend";
import { refreshAgents } from "../workspace/agents";
import { summaryOnScreen } from "../workspace/onScreen";

export type Page = "general" | "agents" | "registry" | "models" | "mcp" | "rules" | "devices";

type SettingsState = {
  page: Page | null;
  view: SettingsView | null;
  mcp: McpOverview | null;
  /** Why secrets cannot be stored, once that is known. */
  keychainProblem: string | null;
};

export const useSettings = create<SettingsState>(() => ({
  page: null,
  view: null,
  mcp: null,
  keychainProblem: null,
}));

export function openSettings(page: Page = useSettings.getState().page ?? "agents"): void {
  useSettings.setState({ page });
}

export function closeSettings(): void {
  useSettings.setState({ page: null });
}

/** The folder of the thread on screen. */
export function currentProject(): string | undefined {
  return summaryOnScreen()?.cwd;
}

let readings = 0;

export async function reload(): Promise<void> {
  const reading = ++readings;
  const [view, mcp] = await Promise.all([
    call("settings_read", {}),
    call("mcp_list", { project: currentProject() }),
    refreshAgents(),
  ]);
  if (reading === readings) useSettings.setState({ view, mcp });
}

/** Calls `onChange` now and whenever the files change, until the returned function is called. */
export function watchFiles(onChange: () => Promise<void>, project?: string): () => void {
  let isOver = false;
  async function wait(revision?: string): Promise<void> {
    const latest = await call("settings_wait", { revision, project });
    if (isOver) return;
    void wait(latest);
    if (latest !== revision) await onChange();
  }
  void wait();
  return () => {
    isOver = true;
  };
}

/** Keeps the open dialog's pages current. */
export function followFiles(): () => void {
  void call("settings_keychain_problem", {}).then((keychainProblem) => useSettings.setState({ keychainProblem }));
  return watchFiles(reload, currentProject());
}
