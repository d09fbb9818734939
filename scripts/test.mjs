// `npm test` runs the first five stages. `npm test -- STAGE [FILTER…]` runs one, and hands the rest to Vitest.

import { pathToFileURL } from "node:url";
import { installAgents } from "./agents.mjs";
import { cargoForMacos, cargoForWindows, FOR_PLATFORMS, installCrossTools } from "./platforms.mjs";
import { fail, offline, onDesktop, ROOT, run } from "./run.mjs";
import { setUp, TO_BUILD, TO_TEST } from "./setup.mjs";

const [stage, ...filters] = process.argv.slice(2);
const CARGO = ["--workspace", "--locked"];

/** @type {Record<string, () => void>} */
const STAGES = {
  lint() {
    run(["cargo", "fmt", "--all", "--check"]);
    run(["biome", "check", "--error-on-warnings"]);
    run(["tsc", "-p", "ui"]);
    run(["tsc", "-p", "scripts"]);
    run(["cargo", "clippy", ...CARGO, "--all-targets", "--", "-D", "warnings"]);
  },
  unit() {
    run(["cargo", "test", ...CARGO]);
    run(vitest("ui"));
  },
  integration() {
    run(["cargo", "build", ...CARGO]);
    run(vitest("integration"));
  },
  browser() {
    run(["cargo", "build", ...CARGO]);
    run(vitest("browser"));
  },
  window() {
    installAgents(["gemini", "opencode", "claude", "codex"]);
    run(["cargo", "build", ...CARGO]);
    run(onDesktop(vitest("window")));
  },
  agents() {
    installAgents(["gemini", "opencode", "opencode2", "qwen", "claude", "codex", "copilot", "mcp"]);
    installAgents(["vibe", "fast-agent", "cursor"]);
    run(["cargo", "build", ...CARGO]);
    run(offline(vitest("agents")));
  },
  platforms() {
    installCrossTools();
    for (const cargo of [cargoForMacos, cargoForWindows])
      cargo(["clippy", "--workspace", "--all-targets", "--", "-D", "warnings"]);
    cargoForWindows(["build", "--workspace", "--all-targets"]);
    cargoForWindows(["test", "--workspace"]);
    run(["cargo", "build", ...CARGO]);
    run(onDesktop(vitest("platforms")));
  },
  packages() {
    run(["node", "scripts/package.mjs"]);
    const from = ["--git", pathToFileURL(ROOT).href, "tiller"];
    run(["cargo", "install", "--locked", "--force", ...from, "--root", ".cache/installed", "--target-dir", "target"]);
    run(onDesktop(vitest("packages")));
  },
};

/**
 * @param {string} project
 * @returns {string[]}
 */
function vitest(project) {
  return ["vitest", "run", "--project", project, ...filters];
}

if (stage && !Object.hasOwn(STAGES, stage)) fail(`The stages are ${Object.keys(STAGES).join(", ")}.`);
await setUp([...TO_BUILD, ...TO_TEST, ...(stage === "platforms" ? FOR_PLATFORMS : [])]);
// The Rust build embeds the UI, so that comes first.
run(["vite", "build", "ui", "--logLevel", "warn"]);
for (const name of stage ? [stage] : ["lint", "unit", "integration", "browser", "window"]) STAGES[name]?.();
