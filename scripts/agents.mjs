// The releases of real agents that the tests run. Agents change fast, so they are pinned.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromCondaForge } from "./conda.mjs";
import { ROOT, run } from "./run.mjs";

export const AGENTS_FOLDER = join(ROOT, ".cache", "agents");

/** @type {Record<string, Record<string, string>>} */
const PACKAGES = {
  // Some agents need a newer Node than Tiller does.
  node: { node: "22" },
  gemini: { "@google/gemini-cli": "0.72.0" },
  opencode: { "opencode-ai": "1.19.5" },
  opencode2: { "@opencode/cli": "2.2.5" },
  qwen: { "@qwen-code/qwen-code": "0.24.4" },
  claude: { "@agentclientprotocol/claude-agent-acp": "0.101.0" },
  codex: { "@agentclientprotocol/codex-acp": "2.13.0", "@openai/codex": "0.172.0" },
  copilot: { "@github/copilot": "1.0.102" },
  acpx: { acpx: "0.19.1" },
  cursor: { "@cursor/sdk": "1.5.3" },
  mcp: { "@modelcontextprotocol/server-everything": "2026.8.31" },
};

/** @type {Record<string, string>} */
const PYTHON_PACKAGES = {
  vibe: "mistral-vibe==3.0.2",
  "fast-agent": "fast-agent-mcp==0.10.48",
};

/**
 * @param {string} id
 * @returns {string}
 */
export function programsOf(id) {
  return join(AGENTS_FOLDER, id, id in PYTHON_PACKAGES ? "bin" : "node_modules/.bin");
}

/**
 * @param {string[]} ids
 * @returns {void}
 */
export function installAgents(ids) {
  for (const id of ["node", ...ids]) {
    const requirement = PYTHON_PACKAGES[id];
    if (requirement) installWithPip(id, requirement);
    else installWithNpm(id, PACKAGES[id] ?? {});
  }
}

/**
 * @param {string} id
 * @param {Record<string, string>} dependencies
 * @returns {void}
 */
function installWithNpm(id, dependencies) {
  // Node and OpenCode put their binary in place with an install script.
  const allowScripts = Object.fromEntries(Object.keys(dependencies).map((name) => [name, true]));
  const manifest = JSON.stringify({ private: true, dependencies, allowScripts });
  installOnce(id, manifest, (folder) => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "package.json"), manifest);
    run(["npm", "install", "--prefix", folder, "--no-audit", "--no-fund"]);
  });
}

/**
 * @param {string} id
 * @param {string} requirement
 * @returns {void}
 */
function installWithPip(id, requirement) {
  installOnce(id, requirement, (folder) => {
    run([recentPython(), "-m", "venv", "--clear", folder]);
    run([join(folder, "bin", "pip"), "install", "--quiet", "--disable-pip-version-check", requirement]);
  });
}

/**
 * The machine's own if it is new enough for the agents, and otherwise one from conda-forge.
 * @returns {string}
 */
function recentPython() {
  const works = (/** @type {string} */ program, /** @type {string[]} */ ...args) =>
    spawnSync(program, args).status === 0;
  const check = "import ensurepip, sys; assert sys.version_info >= (3, 12)";
  const own = ["python3.13", "python3.12", "python3"].find((program) => works(program, "-c", check));
  if (own) return own;
  installOnce("python", "python=3.13", (folder) =>
    fromCondaForge(folder, ["python=3.13"], "Vibe and fast-agent need Python 3.12 or later, with venv."),
  );
  return join(AGENTS_FOLDER, "python", "bin", "python");
}

/**
 * @param {string} id
 * @param {string} version
 * @param {(folder: string) => void} install
 * @returns {void}
 */
function installOnce(id, version, install) {
  mkdirSync(AGENTS_FOLDER, { recursive: true });
  // A virtual environment remembers its path, which must outlast a link to the cache.
  const folder = join(realpathSync(AGENTS_FOLDER), id);
  const stamp = join(folder, ".installed");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === version) return;
  install(folder);
  writeFileSync(stamp, version);
}
