// A sandbox whose Tiller, Node.js and mock agent are built for Windows, and run under Wine.

import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { WINDOWS_BUILD, WINDOWS_NODE, WINE } from "../../scripts/platforms.mjs";
import { Core } from "./core.js";
import { Sandbox } from "./sandbox.js";

export const TILLER = join(WINDOWS_BUILD, "tiller.exe");
export const onWindows = (path) => `Z:${path.replaceAll("/", "\\")}`;

/** Wine takes pipes and not Node's sockets. It hands stderr to every process that it starts, so that goes to a file. */
const PIPED = 'set -o pipefail; e=$(mktemp -p "$HOME"); cat | wine "$@" 2>"$e" | cat; s=$?; cat "$e" >&2; exit $s';
const WITHIN = ["bash", "-c", PIPED, "bash"];

/** Wine's own processes would otherwise start as a test's, and count as left behind. Returns what ends them. */
export function startWine() {
  const options = { env: { ...WINE, PATH: process.env.PATH }, stdio: "ignore" };
  const server = (flag) => execFileSync("sh", ["-c", `wineserver ${flag} || true`], options);
  server("--kill");
  server("--persistent");
  execFileSync("wine", ["wineboot"], options);
  return () => server("--kill");
}

export class WineSandbox extends Sandbox {
  constructor() {
    super();
    const WINEPATH = [this.out, dirname(WINDOWS_NODE), ...WINE.WINEPATH.split(";")].map(onWindows).join(";");
    this.mark = onWindows(this.data);
    Object.assign(this.env, WINE, { WINEPATH, TILLER_HOME: this.mark });
  }

  mock({ values, settings, ...rest } = {}) {
    const folders = { ws: onWindows(this.ws), out: onWindows(this.out) };
    super.mock({ ...rest, values: { ...folders, ...values } });
    const { id, args } = this.agents.at(-1);
    return this.agent({ id, command: "node", args: args.map(onWindows), ...settings });
  }

  tiller(args, options) {
    return super.tiller(args, { within: WITHIN, program: TILLER, ...options });
  }

  core() {
    return new Core(this, [], { within: WITHIN, program: TILLER });
  }

  /** Wine's own consoles and desktop are left out. */
  processes() {
    return super.processes().filter(({ command }) => !/(conhost|explorer)\.exe/.test(command));
  }

  service() {
    return this.processes().find(({ command }) => command.includes(" __service "));
  }

  async stopService() {
    await this.tiller(["service", "stop"]);
  }
}
