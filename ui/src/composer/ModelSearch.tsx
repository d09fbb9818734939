import "./model-search.css";
import { type JSX, type KeyboardEvent, useEffect, useId, useState } from "react";
import { Banner } from "../controls/Banner";
import { Modal } from "../controls/Modal";
import { useAttempt } from "../controls/useAttempt";
import { useModels } from "./models";

type Props = { provider: string; onPick: (model: string) => Promise<unknown>; onClose: () => void };

/** All of a provider's models, and any name that is typed. */
export function ModelSearch({ provider, onPick, onClose }: Props): JSX.Element {
  const group = useModels(({ groups }) => groups.find((each) => each.provider === provider));
  const [{ query, active }, setSearch] = useState({ query: "", active: 0 });
  const { error, attempt } = useAttempt();
  const id = useId();
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active]);

  const typed = `${provider}:${query.trim()}`;
  const wanted = query.trim().toLowerCase();
  const listed = group?.models.filter(({ model, title }) => `${model} ${title}`.toLowerCase().includes(wanted)) ?? [];
  const exact = listed.find(({ model }) => model === typed);
  const others = listed.filter((each) => each !== exact);
  const choices = exact
    ? [exact, ...others]
    : [...others, ...(wanted ? [{ model: typed, title: `Use “${query.trim()}”` }] : [])];
  const pick = (model: string): Promise<void> => attempt(() => onPick(model).then(onClose));

  function move(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || choices.length === 0) return;
    event.preventDefault();
    setSearch({ query, active: (active + step + choices.length) % choices.length });
  }

  return (
    <Modal title={`${group?.title ?? provider} models`} className="model-search" onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (choices[active]) void pick(choices[active].model);
        }}
      >
        <input
          className="input"
          role="combobox"
          aria-label="Model name"
          aria-expanded
          aria-controls={id}
          aria-activedescendant={`${id}-${active}`}
          placeholder="Search, or type a model’s name"
          spellCheck={false}
          value={query}
          onChange={(event) => setSearch({ query: event.target.value, active: 0 })}
          onKeyDown={move}
        />
      </form>
      {group?.problem && <Banner level="warning" text={group.problem} />}
      {error && <Banner level="error" text={error} />}
      <div id={id} role="listbox" aria-label="Models">
        {choices.map(({ model, title }, index) => (
          <button
            key={model}
            type="button"
            role="option"
            id={`${id}-${index}`}
            className="menu-item"
            tabIndex={-1}
            aria-selected={index === active}
            onClick={() => pick(model)}
          >
            {title}
          </button>
        ))}
      </div>
    </Modal>
  );
}
