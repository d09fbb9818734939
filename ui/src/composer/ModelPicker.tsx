import { Bot, ChevronDown, Flag, KeyRound, Plus, Search } from "lucide-react";
import { type ComponentProps, Fragment, type JSX, useState } from "react";
import { type AgentListing, call, type ModelListing } from "../backend";
import { useAction } from "../controls/actions";
import { Menu, MenuChoice, MenuItem, MenuLabel, MenuSeparator } from "../controls/Menu";
import { openSettings } from "../settings";
import { useThread, useView } from "../thread/context";
import { isRemoteAgent, refreshAgents, useAgents, useModelTitle } from "../workspace/agents";
import { useLineup } from "./lineup";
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
  const { isPossible: canRace, picks, toggle, add } = useLineup();
  useAction({ id: "race.lineUp", title: "Race several agents" }, canRace && !picks ? toggle : undefined);
  const pick = async (model: string): Promise<unknown> =>
    picks ? add(model) : call("thread_set_model", { threadId, model });
  /** For a race, each click adds one, and the menu stays open. */
  const choosing = (model: string): Partial<ComponentProps<typeof MenuChoice>> => {
    const count = picks?.models.filter((each) => each === model).length;
    return {
      count,
      checked: count === undefined ? model === current : count > 0,
      onSelect(event) {
        if (picks) event.preventDefault();
        void pick(model);
      },
    };
  };

  const choice = (agent: AgentListing): JSX.Element => (
    <MenuChoice
      key={agent.model}
      data-testid="model-option"
      data-model={agent.model}
      name={agent.title}
      title={agent.program ?? undefined}
      note={note(agent)}
      {...choosing(agent.model)}
      {...(!agent.available && { onSelect: () => openSettings("agents") })}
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
          {...choosing(group.provider)}
        />
      )}
      {firstModels(group, current).map(({ model, title }) => (
        <MenuChoice key={model} data-testid="model-option" data-model={model} name={title} {...choosing(model)} />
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
      className={(picks ? picks.models.length > 1 : current && !isGone) ? "quiet model" : "quiet model unchosen"}
      data-testid="model-picker"
    >
      {picks ? <Flag /> : <Bot />}
      <span className="clipped">
        {picks ? "Add to the race" : current ? `${title}${isGone ? " (unavailable)" : ""}` : "Choose an agent"}
      </span>
      <ChevronDown />
    </button>
  );
  return (
    <>
      <Menu
        trigger={trigger}
        onOpen={() => Promise.all([refreshAgents(), refreshModels(current)])}
        thenFocus="composer"
      >
        {canRace && (
          <>
            <MenuChoice
              role="menuitemcheckbox"
              data-testid="race-option"
              name="Race several agents"
              note="One task, a worktree each; keep the best"
              checked={picks !== null}
              onSelect={(event) => {
                event.preventDefault();
                toggle();
              }}
            />
            <MenuSeparator />
          </>
        )}
        <MenuLabel>ACP Agents</MenuLabel>
        {offered?.map(choice) ?? <MenuLabel>Looking for agents…</MenuLabel>}
        <MenuItem icon={Plus} onSelect={() => openSettings("agents")}>
          Add an agent…
        </MenuItem>
        {groups.filter((group) => group.ready && !(picks && isRemoteAgent(group.provider))).map(native)}
        {unready.length > 0 && (
          <>
            <MenuSeparator />
            <MenuItem icon={KeyRound} data-testid="set-up-models" onSelect={() => openSettings("models")}>
              Set up {new Intl.ListFormat("en-GB", { type: "disjunction" }).format(unready)}…
            </MenuItem>
          </>
        )}
        {missing.length > 0 && !picks && (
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
