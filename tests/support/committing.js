// A thread in a repository, whose work is to be committed.

import { commitFiles, sh } from "./git.js";
import { undoing } from "./undo.js";

export const NINE = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n";

/** Without `files` there is no repository. */
export async function committing(files, turns) {
  const world = await undoing(turns);
  const { box, thread } = world;
  if (files) commitFiles(box, files);
  return {
    ...world,
    here: (line) => sh(box, line),
    commit: (message = "Work") => box.tiller(["commit", thread.id, "-m", message]),
    plan: () => thread.call("commit_preview"),
    /** The added and removed lines of a `git diff`. */
    changed: (what) => sh(box, `git diff -U0 ${what}`).match(/^[-+](?![-+]{2} ).*/gm) ?? [],
  };
}
