// Colours whole files, which takes too long for a frame.

import { type Token, tokeniseWhole } from "../markdown/syntax";

export type Job = { language: string; before: string; after: string };

/** Each line's tokens as JSON, since strings pass between threads far faster than objects. */
export type Coloured = { before: string[]; after: string[] };

function byLine(text: string, language: string): string[] {
  const lines: Token[][] = [[]];
  for (const token of tokeniseWhole(text, language)) {
    token.text.split("\n").forEach((piece, index) => {
      if (index > 0) lines.push([]);
      if (piece) lines.at(-1)?.push({ ...token, text: piece });
    });
  }
  return lines.map((tokens) => JSON.stringify(tokens));
}

addEventListener("message", ({ data: { language, before, after } }: MessageEvent<Job>) => {
  postMessage({ before: byLine(before, language), after: byLine(after, language) } satisfies Coloured);
});
