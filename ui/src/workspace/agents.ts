import { create } from "zustand";
import { shallow } from "zustand/shallow";
import { type AgentList, call } from "../backend";
import { keepInLayout } from "../preferences/layout";

/** `list` is null until the login shell has answered. */
export const useAgents = create<{ list: AgentList | null }>(() => ({ list: null }));

/** By model. They are remembered, so that a launch need not wait for the login shell to name an agent. */
const useTitles = create<{ titles: Record<string, string> }>(() => ({ titles: {} }));
keepInLayout("agents", useTitles, ["titles"]);

export async function refreshAgents(): Promise<void> {
  const list = await call("agents_list", {});
  const titles = Object.fromEntries(list.agents.map(({ model, title }) => [model, title]));
  if (!shallow(titles, useTitles.getState().titles)) useTitles.setState({ titles });
  useAgents.setState({ list });
}

/** Whether a model, or the prefix of some, is that of a service that runs the agent itself. */
export function isRemoteAgent(model: string): boolean {
  return model.startsWith("remote-agent:");
}

/** The name to show for a value of the model dropdown. */
export function useModelTitle(model: string | null): string {
  const title = useTitles(({ titles }) => (model ? titles[model] : undefined));
  if (model && isRemoteAgent(model)) {
    const [, service = "", ...name] = model.split(":");
    return [service.charAt(0).toUpperCase() + service.slice(1), name.join(":")].filter(Boolean).join(" ");
  }
  return title ?? model?.slice(model.indexOf(":") + 1) ?? "The agent";
}
