import { create } from "zustand";
import { type AgentList, call } from "../backend";

/** `list` is null until the login shell has answered. */
export const useAgents = create<{ list: AgentList | null }>(() => ({ list: null }));

export async function refreshAgents(): Promise<void> {
  useAgents.setState({ list: await call("agents_list", {}) });
}

/** Whether a model, or the prefix of some, is that of a service that runs the agent itself. */
export function isRemoteAgent(model: string): boolean {
  return model.startsWith("remote-agent:");
}

/** The name to show for a value of the model dropdown. */
export function useModelTitle(model: string | null): string {
  const title = useAgents(({ list }) => list?.agents.find((agent) => agent.model === model)?.title);
  if (model && isRemoteAgent(model)) {
    const [, service = "", ...name] = model.split(":");
    return [service.charAt(0).toUpperCase() + service.slice(1), name.join(":")].filter(Boolean).join(" ");
  }
  return title ?? model?.slice(model.indexOf(":") + 1) ?? "The agent";
}
