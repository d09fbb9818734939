import { type JSX, useMemo, useState } from "react";
import { FindBox } from "../search/FindBox";
import { patternOf } from "../search/pattern";

export const FIND_INPUT = "find-in-file";

type Props = {
  lines: string[];
  /** The line at the cursor. */
  from: number;
  onPattern: (pattern: RegExp | undefined) => void;
  onMatch: (line: number) => void;
  onClose: () => void;
};

function linesWith(lines: string[], text: string): number[] {
  const pattern = patternOf(text);
  return pattern ? lines.flatMap((line, index) => (pattern.test(line) ? [index] : [])) : [];
}

export function FindInFile({ lines, from, onPattern, onMatch, onClose }: Props): JSX.Element {
  const [text, setText] = useState("");
  const found = useMemo(() => linesWith(lines, text), [lines, text]);
  const goTo = (line: number | undefined): void => void (line !== undefined && onMatch(line));

  function find(typed: string): void {
    setText(typed);
    onPattern(patternOf(typed));
    const now = linesWith(lines, typed);
    goTo(now.find((line) => line >= from) ?? now[0]);
  }

  const step = (step: number): void =>
    goTo(
      step > 0
        ? (found.find((line) => line > from) ?? found[0])
        : (found.findLast((line) => line < from) ?? found.at(-1)),
    );
  return (
    <FindBox
      id={FIND_INPUT}
      label="Find in the file"
      placeholder="Find in the file"
      text={text}
      status={found.length > 0 ? `${found.indexOf(from) + 1 || "–"} of ${found.length}` : text && "No matches"}
      hasMatch={found.length > 0}
      onText={find}
      onStep={step}
      onClose={onClose}
    />
  );
}
