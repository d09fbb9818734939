// A dialog in which typing narrows a list, and the arrow keys and Enter choose from it.

import { type JSX, type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { Modal } from "./Modal";

export type Option = { key: string; content: ReactNode; choose: () => unknown };

type Props = {
  title: string;
  placeholder: string;
  query: string;
  onQuery: (query: string) => void;
  options: Option[];
  /** A line under the list, such as why it is empty. */
  status?: string;
  onClose: () => void;
};

export function Picker({ title, placeholder, query, onQuery, options, status, onClose }: Props): JSX.Element {
  const list = useId();
  const [wanted, setWanted] = useState(0);
  const active = Math.min(wanted, options.length - 1);
  const activeId = options[active] && `${list}-${active}`;

  useEffect(() => {
    document.getElementById(activeId ?? "")?.scrollIntoView({ block: "nearest" });
  }, [activeId]);

  function choose(option: Option | undefined): void {
    if (!option) return;
    onClose();
    // Waits a frame for the dialog to release the focus, so that the choice can move it.
    requestAnimationFrame(() => option.choose());
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && options.length > 0) setWanted((active + step + options.length) % options.length);
    else if (event.key === "Enter") choose(options[active]);
    else return;
    event.preventDefault();
  }

  return (
    <Modal title={title} className="picker" onClose={onClose}>
      <input
        role="combobox"
        aria-label={title}
        aria-expanded={options.length > 0}
        aria-controls={list}
        aria-activedescendant={activeId}
        spellCheck={false}
        placeholder={placeholder}
        value={query}
        onChange={(event) => {
          setWanted(0);
          onQuery(event.target.value);
        }}
        onKeyDown={onKeyDown}
      />
      <div role="listbox" id={list} aria-label="Results">
        {options.map((option, index) => (
          // biome-ignore lint/a11y: the keyboard stays in the input, which names the active option
          <div
            key={option.key}
            id={`${list}-${index}`}
            role="option"
            className="menu-item"
            aria-selected={index === active}
            onMouseMove={(event) => (event.movementX || event.movementY) && setWanted(index)}
            onClick={() => choose(option)}
          >
            {option.content}
          </div>
        ))}
      </div>
      <p role="status">{status}</p>
    </Modal>
  );
}
