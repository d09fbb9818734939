// Which of a plan's hunks go into the commit.

import type { CommitFile } from "../backend";

/** By the id of a file's change. A file that is not in it has the hunks with no caution. */
export type Choice = ReadonlyMap<string, number[]>;

export function chosenHunks(choice: Choice, { id, cautions }: CommitFile): number[] {
  return choice.get(id) ?? [...cautions.keys()].filter((hunk) => cautions[hunk] === null);
}

export function withFile(choice: Choice, file: CommitFile, isChosen: boolean): Choice {
  return new Map(choice).set(file.id, isChosen ? [...file.cautions.keys()] : []);
}

export function withHunkToggled(choice: Choice, file: CommitFile, hunk: number): Choice {
  const hunks = chosenHunks(choice, file);
  return new Map(choice).set(file.id, hunks.includes(hunk) ? hunks.filter((each) => each !== hunk) : [...hunks, hunk]);
}
