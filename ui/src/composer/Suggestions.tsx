import { type JSX, useEffect, useRef } from "react";
import { visible } from "../controls/format";
import type { Completion } from "./completion";

export function Suggestions({ suggestions, active, accept }: Completion): JSX.Element | null {
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => void list.current?.children[active ?? 0]?.scrollIntoView({ block: "nearest" }), [active]);
  if (suggestions.length === 0) return null;
  return (
    <div ref={list} id="suggestions" className="suggestions menu floating" role="listbox" aria-label="Completions">
      {suggestions.map((suggestion, index) => (
        <div
          key={suggestion.insert}
          id={`suggestion-${index}`}
          className="menu-item"
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          onMouseDown={(event) => {
            // The keyboard stays in the composer.
            event.preventDefault();
            accept(suggestion);
          }}
        >
          <span>{visible(suggestion.name)}</span>
          <span className="clipped muted small">{visible(suggestion.note.slice(0, 200))}</span>
          {index === (active ?? 0) && <kbd className="keys">{active === undefined ? "Tab" : "Enter"}</kbd>}
        </div>
      ))}
    </div>
  );
}
