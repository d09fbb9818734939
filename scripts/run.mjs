import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/**
 * Runs a command in the checkout, and ends this script if it fails.
 * @param {string[]} words
 * @param {Record<string, string>} [variables]
 * @returns {void}
 */
export function run([program = "", ...args], variables = {}) {
  console.log(`\n$ ${[program, ...args].join(" ")}`);
  const PATH = [join(ROOT, "node_modules", ".bin"), variables.PATH ?? process.env.PATH].join(delimiter);
  // On Windows, npm and its packages' programs are batch files.
  const shell = process.platform === "win32";
  const env = { ...process.env, ...variables, PATH };
  const words = shell ? args.map((word) => `"${word}"`) : args;
  const { status, error } = spawnSync(program, words, { cwd: ROOT, stdio: "inherit", shell, env });
  if (error) fail(`${program} could not be started: ${error.message}. The README lists what Tiller needs.`);
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Real agents run only where nothing but loopback can be reached.
 * @param {string[]} command
 * @returns {string[]}
 */
export function offline(command) {
  if (process.platform !== "linux") fail("The window and real-agent tests need Linux.");
  const asRoot = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  return ["unshare", ...asRoot, "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...command];
}

/**
 * A screen and a session bus of its own. Services that the bus starts, such as a keyring, get a scratch home.
 * @param {string[]} command
 * @returns {string[]}
 */
export function onDesktop(command) {
  const home = join(ROOT, ".cache", "desktop");
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const folders = ["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"].map((name) => `${name}=${home}`);
  return offline([
    "env",
    ...folders,
    "xvfb-run",
    "-a",
    "-s",
    "-screen 0 1400x900x24",
    "dbus-run-session",
    "--",
    ...command,
  ]);
}
