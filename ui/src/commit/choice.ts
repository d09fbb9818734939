// What of a plan goes into the commit.

import type { CommitFile, Pick } from "../backend";

/** By path, for the files whose ticks the user has changed. `id` names the change that they were for. */
export type Choice = Record<string, { id: string; hunks: number[]; isAll: boolean } | undefined>;

/** The file as it is on disk is one change with no parts. */
export function asChosen(choice: Choice, file: CommitFile): CommitFile {
  const id = choice[file.path]?.id;
  return id === file.idAsOnDisk ? { ...file, id, cautions: [null] } : file;
}

export function pickOf(choice: Choice, file: CommitFile): Pick & { hunks: number[] } {
  const { id, path, cautions } = asChosen(choice, file);
  const made = Object.hasOwn(choice, path) ? choice[path] : undefined;
  if (made?.id === id) return { id, path, hunks: made.hunks };
  // The file has changed since a part of it was unticked, and which part that is now is for the user to say.
  if (made && !made.isAll) return { id, path, hunks: [] };
  return { id, path, hunks: [...cautions.keys()].filter((hunk) => cautions[hunk] === null) };
}

function withHunks(choice: Choice, { id, path, cautions }: CommitFile, hunks: number[]): Choice {
  return { ...choice, [path]: { id, hunks, isAll: hunks.length === cautions.length } };
}

/** Both ends of a rename go together. */
export function withFile(choice: Choice, files: CommitFile[], file: CommitFile, isChosen: boolean): Choice {
  const ends = files
    .filter(({ path }) => path === file.path || path === file.partner)
    .map((end) => asChosen(choice, end));
  return ends.reduce((made, end) => withHunks(made, end, isChosen ? [...end.cautions.keys()] : []), choice);
}

export function withHunkToggled(choice: Choice, file: CommitFile, hunk: number): Choice {
  const { hunks } = pickOf(choice, file);
  return withHunks(choice, file, hunks.includes(hunk) ? hunks.filter((each) => each !== hunk) : [...hunks, hunk]);
}

export function withOthersEdits(choice: Choice, { path, idAsOnDisk: id }: CommitFile, isChosen: boolean): Choice {
  return { ...choice, [path]: isChosen && id ? { id, hunks: [0], isAll: true } : undefined };
}
