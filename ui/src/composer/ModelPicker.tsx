import { Bot, ChevronDown, KeyRound, Plus, Search } from "lucide-react";
import { Fragment, type JSX, useState } from "react";
import { type AgentListing, call, type ModelListing } from "../backend";
import { Menu, MenuChoice, MenuItem, MenuLabel, MenuSeparator } from "../controls/Menu";
import { openSettings } from "../settings";
import { useThread, useView } from "../thread/context";
import { isRemoteAgent, refreshAgents, useAgents, useModelTitle } from "../workspace/agents";
import { ModelSearch } from "./ModelSearch";
import { type Group, refreshModels, useModels } from "./models";

/** How many of a provider's models the dropdown lists. The search finds the others. */
const MODELS_SHOWN = 4;

export function ModelPicker(): JSX.Element {
  const threadId = useThread().id;
  const current = useView((view) => view.state.summary.model);
  const title = useModelTitle(current);
  const agents = useAgents((state) => state.list?.agents);
  const groups = useModels((models) => models.groups);
  const [searching, setSearching] = useState<string | null>(null);
  const isMissing = (agent: AgentListing): boolean =>
    !agent.available && agent.source === "known" && agent.model !== current;
  const offered = agents?.filter((agent) => !isMissing(agent));
  const missing = agents?.filter(isMissing) ?? [];
  const isGone =
    current?.startsWith("acp:") && agents?.every(({ model, available }) => model !== current || !available);
  const unready = groups.filter((group) => !group.ready).map((group) => group.title);
  const pick = (model: string): Promise<null> => call("thread_set_model", { threadId, model });

  const choice = (agent: AgentListing): JSX.Element => (
    <MenuChoice
      key={agent.model}
      data-testid="model-option"
      data-model={agent.model}
      name={agent.title}
      title={agent.program ?? undefined}
      note={note(agent)}
      checked={agent.model === current}
      onSelect={() => (agent.available ? pick(agent.model) : openSettings("agents"))}
    />
  );
  const native = (group: Group): JSX.Element => (
    <Fragment key={group.provider}>
      <MenuSeparator />
      <MenuLabel>{group.title}</MenuLabel>
      {isRemoteAgent(group.provider) && (
        <MenuChoice
          data-testid="model-option"
          data-model={group.provider}
          name="Your default model"
          note="Works remotely and does not ask"
          checked={group.provider === current}
          onSelect={() => pick(group.provider)}
        />
      )}
      {firstModels(group, current).map(({ model, title }) => (
        <MenuChoice
          key={model}
          data-testid="model-option"
          data-model={model}
          name={title}
          checked={model === current}
          onSelect={() => pick(model)}
        />
      ))}
      <MenuItem
        icon={Search}
        data-testid="other-model"
        data-provider={group.provider}
        onSelect={() => setSearching(group.provider)}
      >
        <span className="menu-text">
          Another model…
          {group.problem && <small>The list could not be fetched</small>}
        </span>
      </MenuItem>
    </Fragment>
  );
  const trigger = (
    <button
      type="button"
      className={current && !isGone ? "quiet model" : "quiet model unchosen"}
      data-testid="model-picker"
    >
      <Bot />
      <span className="clipped">{current ? `${title}${isGone ? " (unavailable)" : ""}` : "Choose an agent"}</span>
      <ChevronDown />
    </button>
  );
  return (
    <>
      <Menu trigger={trigger} onOpen={() => Promise.all([refreshAgents(), refreshModels()])} thenFocus="composer">
        <MenuLabel>ACP Agents</MenuLabel>
        {offered?.map(choice) ?? <MenuLabel>Looking for agents…</MenuLabel>}
        <MenuItem icon={Plus} onSelect={() => openSettings("agents")}>
          Add an agent…
        </MenuItem>
        {groups.filter((group) => group.ready).map(native)}
        {unready.length > 0 && (
          <>
            <MenuSeparator />
            <MenuItem icon={KeyRound} data-testid="set-up-models" onSelect={() => openSettings("models")}>
              Set up {new Intl.ListFormat("en-GB", { type: "disjunction" }).format(unready)}…
            </MenuItem>
          </>
        )}
        {missing.length > 0 && (
          <>
            <MenuSeparator />
            <MenuLabel>Not installed</MenuLabel>
            {missing.map(choice)}
          </>
        )}
      </Menu>
      {searching && <ModelSearch provider={searching} onPick={pick} onClose={() => setSearching(null)} />}
    </>
  );
}

/** The newest few, and the one in use even if the provider does not list it. */
function firstModels({ provider, models }: Group, current: string | null): ModelListing[] {
  const first = models.slice(0, MODELS_SHOWN);
  if (!current?.startsWith(`${provider}:`) || first.some(({ model }) => model === current)) return first;
  const typed = { model: current, title: current.slice(provider.length + 1) };
  return [...first, models.find(({ model }) => model === current) ?? typed];
}

function note({ available, source, install, obstacle }: AgentListing): string | undefined {
  if (source === "demo") return "Follows a script; needs no account";
  return available ? undefined : (obstacle ?? install ?? "Its command was not found");
}
