// Syntax colours, away from the thread that draws.

import { type Token, tokeniseWhole } from "../markdown/syntax";

export type Job = { language: string; texts: string[] };

/** For each text, each line's tokens as JSON, since strings pass between threads far faster than objects. */
export type Coloured = string[][];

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

addEventListener("message", ({ data: { language, texts } }: MessageEvent<Job>) => {
  postMessage(texts.map((text) => byLine(text, language)) satisfies Coloured);
});
