// Installs what a fresh machine lacks. It imports nothing from npm, since it runs before `npm ci`.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { fail, ROOT, run } from "./run.mjs";

export const TO_BUILD = ["build-essential", "pkg-config", "libwebkit2gtk-4.1-dev", "librsvg2-dev", "libxdo-dev"];
export const TO_TEST = [
  "webkit2gtk-driver",
  "bubblewrap",
  "chromium",
  "xvfb",
  "xauth",
  "dbus-x11",
  "iproute2",
  "fonts-dejavu-core",
  "gh",
  "git",
  "git-crypt",
  "git-lfs",
  "mercurial",
  "subversion",
  "gnome-keyring",
  "libsecret-tools",
  "bzip2",
  "zip",
  "xdotool",
  "sqlite3",
  "openssl",
  "openssh-client",
  "openssh-server",
  "xclip",
  "libfaketime",
];

/**
 * @param {string[]} debianPackages
 * @returns {Promise<void>}
 */
export async function setUp(debianPackages) {
  await installDebianPackages(debianPackages);
  const lock = readFileSync(join(ROOT, "package-lock.json"), "utf8");
  const stamp = join(ROOT, "node_modules", ".installed");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  run(["npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
  writeFileSync(stamp, lock);
}

/**
 * @param {string[]} packages
 * @returns {Promise<void>}
 */
async function installDebianPackages(packages) {
  if (!existsSync("/etc/debian_version")) return;
  const missing = packages.filter(
    (name) => !spawnSync("dpkg-query", ["--status", name], { encoding: "utf8" }).stdout?.includes("ok installed"),
  );
  if (missing.length === 0) return;
  const isRoot = process.getuid?.() === 0;
  const install = ["apt-get", "install", "--yes", "--no-install-recommends", ...missing];
  if (!isRoot && !(await agrees(`Tiller needs ${missing.join(", ")}. Install with sudo? [y/N] `))) {
    fail(`Install the missing packages, then try again:\n  sudo ${install.join(" ")}`);
  }
  const sudo = isRoot ? [] : ["sudo"];
  run([...sudo, "apt-get", "update"]);
  run([...sudo, ...install], { DEBIAN_FRONTEND: "noninteractive" });
}

/**
 * @param {string} question
 * @returns {Promise<boolean>}
 */
async function agrees(question) {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface(process.stdin, process.stdout);
  const answer = await terminal.question(question);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
