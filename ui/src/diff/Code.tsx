// One line of a diff: syntax colours, with the changed words marked on top.

import { type JSX, memo, useMemo, useState } from "react";
import { visible } from "../controls/format";
import { usePassingState } from "../controls/passing";
import type { Token } from "../markdown/syntax";
import { useColoursAlone } from "./colours";

/** A minified file can be one line of megabytes. */
const LONG_LINE = 4000;

type Props = {
  spans: string[];
  language: string;
  /** The line's tokens within its file, as JSON, once they are known. If they do not fit, it is coloured by itself. */
  colours?: string | null;
  sought?: RegExp;
};

export const Code = memo(({ spans, language, colours, sought }: Props): JSX.Element => {
  const [limit, setLimit] = useState(LONG_LINE);
  usePassingState(limit > LONG_LINE);
  const line = spans.join("");
  const shown = line.slice(0, limit);
  const inFile = useMemo(() => tokensOf(shown, colours), [shown, colours]);
  const alone = useColoursAlone(inFile || colours === undefined ? undefined : shown, language);
  const tokens = inFile ?? tokensOf(shown, alone) ?? [{ text: shown, className: "" }];
  const marked = overlay(tokens, spans, "changed");
  return (
    <code>
      {(sought ? overlay(marked, shown.split(sought), "found") : marked).map(({ text, className }, index) => (
        <span key={index} className={className}>
          {visible(text)}
        </span>
      ))}
      {line.length > limit && (
        <button type="button" className="quiet" onClick={() => setLimit(limit * 8)}>
          … {(line.length - limit).toLocaleString("en")} more
        </button>
      )}
    </code>
  );
});

/** What is drawn must be the line itself, whatever the colouring has made of it. */
function tokensOf(line: string, colours?: string | null): Token[] | undefined {
  const tokens: Token[] = colours ? JSON.parse(colours) : [];
  return tokens.map(({ text }) => text).join("") === line ? tokens : undefined;
}

/** Cuts the tokens wherever a span ends. Every second span gets the class `mark`. */
function overlay(tokens: Token[], spans: string[], mark: string): Token[] {
  const pieces: Token[] = [];
  let index = -1;
  let left = 0;
  for (let { text, className } of tokens) {
    while (text && index < spans.length) {
      while (left === 0 && index < spans.length) left = spans[++index]?.length ?? 0;
      const piece = text.slice(0, left);
      pieces.push({ text: piece, className: index % 2 === 1 ? `${className} ${mark}` : className });
      text = text.slice(left);
      left -= piece.length;
    }
  }
  return pieces;
}
