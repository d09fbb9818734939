// A find bar for what the page holds itself.

import "./search.css";
import { ChevronDown, ChevronUp, X } from "lucide-react";
import type { JSX, KeyboardEvent } from "react";
import { IconButton } from "../controls/IconButton";

type Props = {
  /** Of the input, and of the bar for tests. */
  id: string;
  label: string;
  placeholder: string;
  text: string;
  status: string;
  hasMatch: boolean;
  onText: (text: string) => void;
  onStep: (step: 1 | -1) => void;
  onClose: () => void;
};

export function FindBox(props: Props): JSX.Element {
  const { id, label, placeholder, text, status, hasMatch, onText, onStep, onClose } = props;
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") onClose();
    else if (event.key === "Enter") onStep(event.shiftKey ? -1 : 1);
  }
  return (
    <search className="find" aria-label={label} data-testid={id}>
      <input
        id={id}
        aria-label={label}
        placeholder={placeholder}
        spellCheck={false}
        // biome-ignore lint/a11y/noAutofocus: the user has just asked to find
        autoFocus
        value={text}
        onChange={(event) => onText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <span className="muted small" role="status">
        {status}
      </span>
      <IconButton
        icon={ChevronUp}
        label="Previous match"
        shortcut="Shift+Enter"
        disabled={!hasMatch}
        onClick={() => onStep(-1)}
      />
      <IconButton
        icon={ChevronDown}
        label="Next match"
        shortcut="Enter"
        disabled={!hasMatch}
        onClick={() => onStep(1)}
      />
      <IconButton icon={X} label="Close find" shortcut="Esc" onClick={onClose} />
    </search>
  );
}
