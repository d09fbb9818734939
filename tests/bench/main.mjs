// `npm run bench [FILTER…]`: measures the release build against its baselines, and prints one row for each target.

import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { AGENTS_FOLDER, installAgents } from "../../scripts/agents.mjs";
import { onDesktop, run } from "../../scripts/run.mjs";
import { setUp, TO_BUILD, TO_TEST } from "../../scripts/setup.mjs";

const results = join(AGENTS_FOLDER, "..", "bench.md");

await setUp([...TO_BUILD, ...TO_TEST]);
installAgents(["gemini", "acpx"]);
run(["vite", "build", "ui", "--logLevel", "warn"]);
run(["cargo", "build", "--locked", "--release", "--bins", "--examples"]);
rmSync(results, { force: true });
Object.assign(process.env, { TILLER_PROFILE: "release", BENCH_RESULTS: results });
const vitest = ["vitest", "run", "--project", "bench", ...process.argv.slice(2)];
run(onDesktop(vitest));
if (existsSync(results))
  console.log(`| What | Target | Measured | From |\n|---|---|---|---|\n${readFileSync(results)}`);
