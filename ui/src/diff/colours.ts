// Syntax colours from the whole file: a line by itself cannot tell that it is within a comment or a string.

import { useEffect, useState } from "react";
import type { FileDiff } from "../backend";
import { whileWanted } from "../controls/whileWanted";
import { MOST_HIGHLIGHTED_CHARACTERS } from "../markdown/limits";
import { Colourist } from "./Colourist";
import type { DiffLine } from "./rows";

/** Beyond these, lines are coloured one by one. */
const MOST_SECTIONS = 4000;
const MOST_CHARACTERS = 500_000;

/** A line's tokens as JSON, or null if its file gives none. */
type Colours = (line: DiffLine) => string | null;

const NONE: Colours = () => null;

const asked = new WeakMap<FileDiff, Promise<unknown>>();
const known = new WeakMap<FileDiff, Colours>();
const colourist = new Colourist();

export function languageOf({ path }: { path: string }): string {
  return path.replace(/.*[./\\]/s, "").toLowerCase();
}

export function useColours(diff: FileDiff): Colours | undefined {
  const [, setArrived] = useState<FileDiff>();
  const colours = known.get(diff);
  useEffect(() => {
    if (colours) return;
    const answer = asked.get(diff) ?? colour(diff).then((found) => known.set(diff, found));
    asked.set(diff, answer);
    return whileWanted(answer, () => setArrived(diff));
  }, [diff, colours]);
  return colours;
}

async function colour(diff: FileDiff): Promise<Colours> {
  if (diff.sections.length > MOST_SECTIONS) return NONE;
  const textWith = (side: "removed" | "added"): string =>
    diff.sections
      .flatMap((section) =>
        section.type === "hunk" ? section[side].map(({ spans }) => spans.join("")) : section.lines,
      )
      .join("\n");
  const texts = [textWith("removed"), textWith("added")];
  if (texts.some(({ length }) => length > MOST_CHARACTERS)) return NONE;
  const [before = [], after = []] = await colourist.colour({ language: languageOf(diff), texts });
  return ({ oldNumber, newNumber }) =>
    (newNumber === null ? before[(oldNumber ?? 0) - 1] : after[newNumber - 1]) ?? null;
}

/** The tokens of a line by itself, as JSON. */
export function useColoursAlone(line: string | undefined, language: string): string | undefined {
  const [colours, setColours] = useState<string>();
  useEffect(() => {
    if (!line || line.length > MOST_HIGHLIGHTED_CHARACTERS) return;
    return whileWanted(colourist.colour({ language, texts: [line] }), ([lines]) => setColours(lines?.[0]));
  }, [line, language]);
  return colours;
}

/** Each line's tokens as JSON. It is empty for a file too long to colour whole. */
export function useFileColours(lines: string[], language: string): string[] | undefined {
  const [coloured, setColoured] = useState<{ lines: string[]; colours: string[] }>();
  useEffect(() => {
    const text = lines.join("\n");
    const asked = text.length > MOST_CHARACTERS ? Promise.resolve([]) : colourist.colour({ language, texts: [text] });
    return whileWanted(asked, ([colours = []]) => setColoured({ lines, colours }));
  }, [lines, language]);
  return coloured?.lines === lines ? coloured.colours : undefined;
}
