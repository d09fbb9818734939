// Setting the agent's modes, models and other options, also from the keyboard, and for the threads to come.

import { Pin } from "lucide-react";
import { type JSX, useEffect } from "react";
import { create } from "zustand";
import { type AgentListing, call, type OptionValue, type SessionOption } from "../backend";
import { useAction } from "../controls/actions";
import { visible } from "../controls/format";
import { MenuItem, MenuSeparator } from "../controls/Menu";
import { inform } from "../controls/toasts";
import { useIsIdle, useThread, useView } from "../thread/context";
import { useAgents } from "../workspace/agents";

/** By thread and option: the value that was set there, and that new threads will not start with. */
const useUnremembered = create<Record<string, OptionValue | undefined>>(() => ({}));

/** Has the agent say what it offers before it gets a prompt. */
export function usePreparedAgent(): void {
  const threadId = useThread().id;
  const model = useView((view) => view.state.summary.model);
  const cwd = useView((view) => view.state.summary.cwd);
  useEffect(() => {
    if (model && cwd) void call("agent_prepare", { threadId });
  }, [threadId, model, cwd]);
}

export function useSetOption(): (option: SessionOption, value: OptionValue) => Promise<void> {
  const threadId = useThread().id;
  return async ({ id: optionId }, value) => {
    await call("agent_set_option", { threadId, optionId, value });
    const isRemembered = await call("agent_remember_option", { threadId, optionId });
    useUnremembered.setState({ [`${threadId} ${optionId}`]: isRemembered ? undefined : value });
  };
}

/** For a value with which the agent may stop asking, which is not remembered by itself. */
export function RememberItem({ option }: { option: SessionOption }): JSX.Element | null {
  const threadId = useThread().id;
  const key = `${threadId} ${option.id}`;
  if (useUnremembered((values) => values[key]) !== option.value) return null;
  async function remember(): Promise<void> {
    await call("agent_remember_option", { threadId, optionId: option.id, evenIfUnasked: true });
    useUnremembered.setState({ [key]: undefined });
    inform("New threads with this agent start this way in this project.");
  }
  return (
    <>
      <MenuSeparator />
      <MenuItem icon={Pin} data-testid="remember-option" onSelect={remember}>
        Start new threads this way
      </MenuItem>
    </>
  );
}

/** Steps to the next mode. Undefined during a turn, which would act in each mode passed, one that never asks included. */
export function useNextMode(): (() => Promise<void>) | undefined {
  const set = useSetOption();
  const mode = useView((view) => view.session.options.find(({ category }) => category === "mode"));
  const isIdle = useIsIdle();
  if (!mode || mode.choices.length < 2 || !isIdle) return undefined;
  const next = mode.choices[(mode.choices.findIndex(({ value }) => value === mode.value) + 1) % mode.choices.length];
  return next && (() => set(mode, next.value));
}

/** Offers in the palette each value that the option does not have now. */
export function OptionActions({ option }: { option: SessionOption }): JSX.Element {
  const { value, choices } = option;
  const others =
    typeof value === "boolean"
      ? [{ value: !value, name: value ? "Off" : "On" }]
      : choices.filter((choice) => choice.value !== value);
  return (
    <>
      {others.map((other) => (
        <OptionAction key={String(other.value)} option={option} value={other.value} name={other.name} />
      ))}
    </>
  );
}

function OptionAction({ option, value, name }: { option: SessionOption; value: OptionValue; name: string }): null {
  const set = useSetOption();
  useAction({ id: `option.${option.id}.${value}`, title: visible(`${option.name}: ${name}`) }, () =>
    set(option, value),
  );
  return null;
}

/** Offers in the palette each other agent that could take the next turn. */
export function AgentActions(): JSX.Element {
  const agents = useAgents((state) => state.list?.agents);
  const current = useView((view) => view.state.summary.model);
  const isIdle = useIsIdle();
  const others = agents?.filter(({ available, model }) => isIdle && available && model !== current);
  return (
    <>
      {others?.map((agent) => (
        <AgentAction key={agent.model} agent={agent} />
      ))}
    </>
  );
}

function AgentAction({ agent: { model, title } }: { agent: AgentListing }): null {
  const threadId = useThread().id;
  useAction({ id: `agent.${model}`, title: visible(`Agent: ${title}`) }, () =>
    call("thread_set_model", { threadId, model }),
  );
  return null;
}
