// One line of a diff: syntax colours, with the changed words marked on top.

import { type JSX, useEffect, useMemo, useState } from "react";
import { visible } from "../controls/format";
import type { Token } from "../markdown/syntax";

type Syntax = typeof import("../markdown/syntax");

/** A minified file can be one line of megabytes. */
const LONG_LINE = 4000;

let loaded: Syntax | null = null;

type Props = {
  spans: string[];
  language: string;
  /** The line's tokens within its file, as JSON. Until they are known, the line is coloured by itself. */
  colours?: string;
  sought?: RegExp;
};

export function Code({ spans, language, colours, sought }: Props): JSX.Element {
  const [syntax, setSyntax] = useState(loaded);
  const [limit, setLimit] = useState(LONG_LINE);
  useEffect(() => {
    if (!syntax) void import("../markdown/syntax").then((module) => setSyntax((loaded ??= module)));
  }, [syntax]);
  const line = spans.join("");
  const shown = line.slice(0, limit);
  const tokens = useMemo(() => {
    const inFile: Token[] = colours ? JSON.parse(colours) : [];
    // What is drawn must be the line itself, whatever the colouring has made of it.
    if (inFile.map(({ text }) => text).join("") === shown) return inFile;
    return syntax?.tokenise(shown, language) ?? [{ text: shown, className: "" }];
  }, [syntax, shown, language, colours]);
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
