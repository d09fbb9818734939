import { create } from "zustand";
import { type AgentList, call } from "../backend";

/** `list` is null until the login shell has answered. */
export const useAgents = create<{ list: AgentList | null }>(() => ({ list: null }));

export async function refreshAgents(): Promise<void> {
  useAgents.setState({ list: await call("agents_list", {}) });
}

/** The name to show for a value of the model dropdown. */
export function useModelTitle(model: string | null): string {
  const title = useAgents(({ list }) => list?.agents.find((agent) => agent.model === model)?.title);
  return title ?? model?.slice(model.indexOf(":") + 1) ?? "The agent";
}
