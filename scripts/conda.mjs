// Programs that Debian lacks, or has too old, come from conda-forge.

import { spawnSync } from "node:child_process";
import { fail, run } from "./run.mjs";

/**
 * @param {string} folder
 * @param {string[]} wanted Packages, and any further options.
 * @param {string} need A sentence for a machine that has no conda.
 * @returns {void}
 */
export function fromCondaForge(folder, wanted, need) {
  const conda =
    ["micromamba", "mamba", "conda"].find((program) => spawnSync(program, ["--version"]).status === 0) ??
    fail(`${need} Install micromamba, which fetches it.`);
  run([conda, "create", "--yes", "--quiet", "-p", folder, "--override-channels", "-c", "conda-forge", ...wanted]);
}
