// `npm run package`: builds this platform's installer. Further arguments go to `tauri build`, such as `--debug`.

import { run } from "./run.mjs";
import { setUp, TO_BUILD } from "./setup.mjs";

await setUp(TO_BUILD);
run(["vite", "build", "ui", "--logLevel", "warn"]);
run(["tauri", "build", "--ci", ...process.argv.slice(2), "--", "--locked"]);
