// The native models that the dropdown offers.

import { create } from "zustand";
import { call, type ModelGroup, messageOf } from "../backend";

export type Group = ModelGroup & { problem?: string };

export const useModels = create<{ groups: Group[] }>(() => ({ groups: [] }));

/** Shows the lists fetched last, and fetches again the stale ones whose provider is set up or in use. */
export async function refreshModels(current?: string | null): Promise<void> {
  const groups = await call("models_list", {});
  useModels.setState({ groups });
  const isWanted = (group: ModelGroup): boolean => group.ready || !!current?.startsWith(`${group.provider}:`);
  await Promise.all(groups.filter((group) => isWanted(group) && group.stale).map(refresh));
}

async function refresh(known: ModelGroup): Promise<void> {
  const { provider } = known;
  const fresh = await call("models_refresh", { provider }).catch((error) => ({ ...known, problem: messageOf(error) }));
  useModels.setState(({ groups }) => ({ groups: groups.map((each) => (each.provider === provider ? fresh : each)) }));
}
