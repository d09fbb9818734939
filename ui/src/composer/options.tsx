// The agent's modes, models and other options from the keyboard.

import type { JSX } from "react";
import { call, type OptionValue, type SessionOption } from "../backend";
import { useAction } from "../controls/actions";
import { visible } from "../controls/format";
import { useThread, useView } from "../thread/context";

export function useSetOption(): (option: SessionOption, value: OptionValue) => Promise<null> {
  const threadId = useThread().id;
  return ({ id }, value) => call("agent_set_option", { threadId, optionId: id, value });
}

/** Steps to the next mode. Undefined during a turn, which would act in each mode passed, one that never asks included. */
export function useNextMode(): (() => Promise<null>) | undefined {
  const set = useSetOption();
  const mode = useView((view) => view.session.options.find(({ category }) => category === "mode"));
  const isIdle = useView((view) => view.state.turn.phase === "idle");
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
