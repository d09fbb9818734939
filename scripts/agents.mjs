// The releases of real agents that the tests run. Agents change fast, so they are pinned.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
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
  mcp: { "@modelcontextprotocol/server-everything": "2026.8.31" },
};

/**
 * @param {string[]} ids
 * @returns {void}
 */
export function installAgents(ids) {
  for (const id of ["node", ...ids]) {
    const folder = join(AGENTS_FOLDER, id);
    const dependencies = PACKAGES[id] ?? {};
    // Node and OpenCode put their binary in place with an install script.
    const allowScripts = Object.fromEntries(Object.keys(dependencies).map((name) => [name, true]));
    const manifest = JSON.stringify({ private: true, dependencies, allowScripts });
    const stamp = join(folder, ".installed");
    if (existsSync(stamp) && readFileSync(stamp, "utf8") === manifest) continue;
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "package.json"), manifest);
    run(["npm", "install", "--prefix", folder, "--no-audit", "--no-fund"]);
    writeFileSync(stamp, manifest);
  }
}
