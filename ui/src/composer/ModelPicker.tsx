import { Bot, ChevronDown } from "lucide-react";
import type { JSX } from "react";
import { refreshAgents, useApp, useModelTitle } from "../app/store";
import { type AgentListing, call } from "../backend";
import { Menu, MenuChoice, MenuLabel, MenuSeparator } from "../controls/Menu";
import { ask } from "../controls/Question";
import { useThread, useView } from "../thread/context";

export function ModelPicker(): JSX.Element {
  const threadId = useThread().id;
  const current = useView((view) => view.state.summary.model);
  const title = useModelTitle(current);
  const agents = useApp((app) => app.agents?.agents);
  const missing = agents?.filter((agent) => !agent.available) ?? [];

  const choice = (agent: AgentListing): JSX.Element => (
    <MenuChoice
      key={agent.model}
      data-testid="model-option"
      data-model={agent.model}
      name={agent.title}
      title={agent.program ?? undefined}
      note={note(agent)}
      checked={agent.model === current}
      onSelect={() => (agent.available ? call("thread_set_model", { threadId, model: agent.model }) : explain(agent))}
    />
  );
  const trigger = (
    <button type="button" className={current ? "quiet model" : "quiet model unchosen"} data-testid="model-picker">
      <Bot />
      <span className="clipped">{current ? title : "Choose an agent"}</span>
      <ChevronDown />
    </button>
  );
  return (
    <Menu trigger={trigger} onOpen={refreshAgents} thenFocus="composer">
      <MenuLabel>ACP Agents</MenuLabel>
      {agents?.filter((agent) => agent.available).map(choice) ?? <MenuLabel>Looking for agents…</MenuLabel>}
      {missing.length > 0 && (
        <>
          <MenuSeparator />
          <MenuLabel>Not installed</MenuLabel>
          {missing.map(choice)}
        </>
      )}
    </Menu>
  );
}

function note({ available, install, source }: AgentListing): string | undefined {
  if (source === "demo") return "Follows a script; needs no account";
  return available ? undefined : (install ?? "Its command was not found");
}

function explain({ title, install }: AgentListing): void {
  const settings = useApp.getState().agents?.settingsPath ?? "";
  ask({
    title: `${title} is not installed`,
    body: install
      ? "Run this in a terminal, then pick it again."
      : "Install it, or give its command's full path in this file.",
    field: { label: install ? "Command" : "Path", value: install ?? settings },
    action: "Copy",
    run: ({ text }) => navigator.clipboard.writeText(text),
  });
}
