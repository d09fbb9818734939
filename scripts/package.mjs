// `npm run package`: builds this platform's installer, and an archive for servers.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { notices } from "./notices.mjs";
import { ROOT, run } from "./run.mjs";
import { setUp, TO_BUILD } from "./setup.mjs";

const NOTICES = "THIRD-PARTY-NOTICES.txt";
/** Each shell's script, and where Debian has it. */
const COMPLETIONS = {
  bash: "/usr/share/bash-completion/completions/tiller",
  zsh: "/usr/share/zsh/vendor-completions/_tiller",
  fish: "/usr/share/fish/vendor_completions.d/tiller.fish",
};

const built = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "release");
const program = process.platform === "win32" ? "tiller.exe" : "tiller";
const [, version] = readFileSync(join(ROOT, "Cargo.toml"), "utf8").match(/^version = "(.+)"/m) ?? [];
const name = `tiller-server-${version}-${process.platform}-${process.arch}`;
const archive = join(built, "bundle", name);

await setUp(TO_BUILD);
run(["vite", "build", "ui", "--logLevel", "warn"]);
rmSync(archive, { recursive: true, force: true });
mkdirSync(join(archive, "completions"), { recursive: true });
writeFileSync(join(archive, NOTICES), notices());

const scriptFor = (/** @type {string} */ shell) => join(archive, "completions", `tiller.${shell}`);
const inDeb = Object.fromEntries(Object.entries(COMPLETIONS).map(([shell, path]) => [path, scriptFor(shell)]));
const settings = join(built, "bundle", "settings.json");
const bundle = { resources: { [join(archive, NOTICES)]: NOTICES }, linux: { deb: { files: inDeb } } };
writeFileSync(settings, JSON.stringify({ bundle }));

// The program writes its own completions, so it is built before it is bundled.
run(["tauri", "build", "--ci", "--no-bundle", "--", "--locked"]);
for (const shell of [...Object.keys(COMPLETIONS), "powershell"]) {
  writeFileSync(scriptFor(shell), execFileSync(join(built, program), ["completions", shell]));
}
copyFileSync(join(built, program), join(archive, program));
run(["tar", "-czf", `${archive}.tar.gz`, "-C", join(built, "bundle"), name]);
run(["tauri", "bundle", "--ci", "--config", settings]);
