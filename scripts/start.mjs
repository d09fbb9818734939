// `npm start [FOLDER]`: sets up, builds and opens the app.

import { resolve } from "node:path";
import { run } from "./run.mjs";
import { setUp, TO_BUILD } from "./setup.mjs";

await setUp(TO_BUILD);
run(["vite", "build", "ui", "--logLevel", "warn"]);
// npm runs scripts in the checkout, but a folder is named from where the user is.
const folders = process.argv.slice(2).map((folder) => resolve(process.env.INIT_CWD ?? ".", folder));
// `cargo run` alone would leave out tiller-window.
run(["cargo", "build", "--locked", "--release"]);
run(["cargo", "run", "--locked", "--release", "--", ...folders]);
