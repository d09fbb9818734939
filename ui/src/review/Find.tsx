import { type JSX, useEffect, useEffectEvent, useMemo, useState } from "react";
import { FindBox } from "../search/FindBox";
import { patternOf } from "../search/pattern";
import { type Match, matchesIn } from "./matches";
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

  const isSearching = outline.parts.some(isUnread);
  const none = isSearching ? "Searching…" : "No matches";
  return (
    <FindBox
      id={FIND_INPUT}
      label="Find in the changes"
      placeholder="Find in file names and unfolded files"
      text={text}
      status={match ? `${position + 1} of ${matches.length}${isSearching ? "+" : ""}` : text && none}
      hasMatch={match !== undefined}
      onText={(typed) => {
        setText(typed);
        setSteps(0);
      }}
      onStep={(step) => setSteps(steps + step)}
      onClose={onClose}
    />
  );
}
