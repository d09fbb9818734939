// The registry's agents and the installs under way. These outlive the page.

import { create } from "zustand";
import { call, type InstallProgress, messageOf, type RegistryList } from "../backend";
import { reload } from "./store";

const PROGRESS_EVERY_MS = 200;

type RegistryState = {
  list: RegistryList | null;
  isFetching: boolean;
  progress: Partial<Record<string, InstallProgress>>;
  failures: Partial<Record<string, string>>;
};

export const useRegistry = create<RegistryState>(() => ({ list: null, isFetching: false, progress: {}, failures: {} }));

/** Shows the last index at once, then the current one. */
export async function fetchIndex(): Promise<void> {
  useRegistry.setState({ isFetching: true });
  try {
    useRegistry.setState({ list: await call("registry_list", { refresh: false }) });
    useRegistry.setState({ list: await call("registry_list", { refresh: true }) });
  } finally {
    useRegistry.setState({ isFetching: false });
  }
}

async function showInstalled(): Promise<void> {
  const [list] = await Promise.all([call("registry_list", { refresh: false }), reload()]);
  useRegistry.setState((state) => ({ list: { ...list, problem: state.list?.problem ?? null } }));
}

const cancelled = new Set<string>();

export async function install(id: string): Promise<void> {
  const note = (field: "progress" | "failures", value?: InstallProgress | string): void =>
    useRegistry.setState((state) => ({ [field]: { ...state[field], [id]: value } }));
  note("failures");
  note("progress", { step: "Starting", done: 0, total: null });
  const timer = setInterval(async () => {
    const progress = (await call("registry_progress", {}))[id];
    if (progress && useRegistry.getState().progress[id]) note("progress", progress);
  }, PROGRESS_EVERY_MS);
  try {
    await call("registry_install", { id });
    await showInstalled();
  } catch (error) {
    if (!cancelled.has(id)) note("failures", messageOf(error));
  } finally {
    clearInterval(timer);
    cancelled.delete(id);
    note("progress");
  }
}

export async function cancelInstall(id: string): Promise<void> {
  cancelled.add(id);
  await call("registry_cancel", { id });
}

export async function uninstall(id: string): Promise<void> {
  await call("registry_remove", { id });
  await showInstalled();
}
