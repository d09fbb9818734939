// `npm start [FOLDER]`: sets up, builds and opens the app.

import { resolve } from "node:path";
import { ROOT, run } from "./run.mjs";
import { setUp, TO_BUILD } from "./setup.mjs";

await setUp(TO_BUILD);
run(["vite", "build", "ui", "--logLevel", "warn"]);
// npm runs scripts in the checkout, but a folder is named from where the user is.
const folders = process.argv.slice(2).map((folder) => resolve(process.env.INIT_CWD ?? ".", folder));
// The build that the tests use, which is quick to make. `cargo run` would leave out tiller-window.
run(["cargo", "build", "--workspace", "--locked"]);
run([resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug", "tiller"), ...folders]);
