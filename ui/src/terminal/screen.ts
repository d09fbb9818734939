// A command's output as coloured pieces of text.

import Anser from "anser";

type Piece = { text: string; className: string };

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: escape sequences are made of control characters
/** Titles, links and every sequence that is not a colour. */
const NOT_COLOUR = /\x1b(?:\][^\x07\x1b]*(?:\x07|\x1b\\)?|\[[0-?]*[ -/]*[@-ln-~]|[()][0-~]|[=>78cM])|\x07/g;
const TO_LINE_START = /\x1b\[[01]?G/g;
const COLOUR = /\x1b\[[\d;]*m/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above

export function pieces(output: string): Piece[] {
  const lines = output.replace(TO_LINE_START, "\r").replace(NOT_COLOUR, "").split("\n");
  const text = lines.map(lastDrawn).join("\n").trimEnd();
  return Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map((part) => ({
    text: part.content,
    className: [part.fg, ...part.decorations.map((name) => `ansi-${name}`)].filter(Boolean).join(" "),
  }));
}

/** A progress bar draws its line again and again. Colours set on the way still hold. */
function lastDrawn(line: string): string {
  const drawings = line.split("\r");
  const last = drawings.findLastIndex((drawing) => drawing.replace(COLOUR, "") !== "");
  return drawings.map((drawing, index) => (index === last ? drawing : (drawing.match(COLOUR) ?? []).join(""))).join("");
}
