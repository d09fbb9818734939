// A thread in a worktree of a project that `prepare` sets up.

import { join } from "node:path";
import { commitFiles, sh } from "./git.js";
import { undoing } from "./undo.js";

export async function inWorktree(files, { prepare, start, turns } = {}) {
  const world = await undoing(turns);
  const { box, thread } = world;
  commitFiles(box, files);
  if (prepare) sh(box, prepare);
  await thread.call("worktree_create", { start });
  const { cwd, branch } = (await thread.open()).state.summary;
  const preview = () => thread.call("worktree_preview");
  return {
    ...world,
    cwd,
    branch,
    preview,
    /** Each as "added a", with a "!" for a conflict. */
    incoming: async () =>
      (await preview()).files.map((file) => `${file.change} ${file.path}${file.conflict ? "!" : ""}`),
    apply: async (files) => thread.call("worktree_apply", { to: (await preview()).to, files }),
    there: (line) => sh(box, line, cwd),
    here: (line) => sh(box, line),
    readThere: (path) => box.read(join(cwd, path)),
  };
}

export const WITH_SUBMODULE = `git init -q ../out/lib; (cd ../out/lib; echo pinned > lib.c; git add -A; git commit -qm first)
  git submodule add -q "$PWD/../out/lib" vendor/lib; git commit -qm library`;
