import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type JSX, type KeyboardEvent, useEffect, useEffectEvent, useMemo, useState } from "react";
import { IconButton } from "../controls/IconButton";
import { type Match, matchesIn, patternOf } from "./matches";
import { isUnread, type Outline } from "./outline";

export const FIND_INPUT = "find-in-changes";

export type Found = { pattern?: RegExp; match?: Match };

type Props = { outline: Outline; onFound: (found: Found) => void; onClose: () => void };

export function Find({ outline, onFound, onClose }: Props): JSX.Element {
  const [text, setText] = useState("");
  const [steps, setSteps] = useState(0);
  const pattern = useMemo(() => patternOf(text), [text]);
  const matches = useMemo(() => (pattern ? matchesIn(outline, pattern) : []), [outline, pattern]);
  const position = ((steps % matches.length) + matches.length) % matches.length;
  const match = matches[position];
  const tell = useEffectEvent(() => onFound({ pattern, match }));
  useEffect(() => tell(), [pattern, steps, match === undefined]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") onClose();
    else if (event.key === "Enter") setSteps(steps + (event.shiftKey ? -1 : 1));
  }

  const isSearching = outline.parts.some(isUnread);
  const none = isSearching ? "Searching…" : "No matches";
  return (
    <search className="find" aria-label="Changes" data-testid="find-in-changes">
      <input
        id={FIND_INPUT}
        aria-label="Find in the changes"
        placeholder="Find in file names and unfolded files"
        spellCheck={false}
        // biome-ignore lint/a11y/noAutofocus: the user has just asked to find
        autoFocus
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setSteps(0);
        }}
        onKeyDown={onKeyDown}
      />
      <span className="muted small" role="status">
        {match ? `${position + 1} of ${matches.length}${isSearching ? "+" : ""}` : text && none}
      </span>
      <IconButton
        icon={ChevronUp}
        label="Previous match"
        shortcut="Shift+Enter"
        disabled={!match}
        onClick={() => setSteps(steps - 1)}
      />
      <IconButton
        icon={ChevronDown}
        label="Next match"
        shortcut="Enter"
        disabled={!match}
        onClick={() => setSteps(steps + 1)}
      />
      <IconButton icon={X} label="Close find" shortcut="Esc" onClick={onClose} />
    </search>
  );
}
