// A small disk for a sandbox's data. It is mounted in a namespace of its own, in which the sandbox then starts everything.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";

export class Disk {
  /** What is in the data folder is copied to it. */
  static async under(box, size = "16m") {
    mkdirSync(box.data, { recursive: true });
    const mount = `cd "$TILLER_HOME" && mount -t tmpfs -o size=${size} tmpfs "$TILLER_HOME" && cp -a . "$TILLER_HOME"`;
    const holder = box.spawn("unshare", ["--map-root-user", "--mount", "sh", "-c", `${mount} && echo && exec cat`]);
    await once(holder.stdout, "data");
    const enter = [`--target=${holder.pid}`, "--user", "--mount", "--preserve-credentials", `--wd=${box.ws}`];
    const spawn = box.spawn.bind(box);
    box.spawn = (program, args, options) => spawn("nsenter", [...enter, program, ...args], options);
    return Object.assign(new Disk(), { box, enter });
  }

  /** Runs a script in the data folder, and returns what it printed. */
  run(script) {
    const args = [...this.enter, "sh", "-c", `cd "$TILLER_HOME" && ${script}`];
    return execFileSync("nsenter", args, { env: this.box.env, encoding: "utf8", stdio: "pipe" });
  }

  fill() {
    this.run("! cat /dev/zero >> filling");
  }

  makeRoom() {
    this.run("rm filling");
  }

  mount(options) {
    this.run(`mount -o remount,bind,${options} "$TILLER_HOME"`);
  }

  freeBytes() {
    return Number(this.run("df --output=avail -B1 . | tail -1"));
  }
}
