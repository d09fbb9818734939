// A session bus of the sandbox's own, with or without a real keychain on it.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect } from "vitest";

/** It names no service folders, so nothing starts on demand. */
const config = (address) => `<busconfig><type>session</type><listen>${address}</listen><policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`;

export async function withoutKeychain(box) {
  const address = `unix:path=${join(box.root, "bus")}`;
  const file = join(box.root, "bus.conf");
  box.write(file, config(address)).env.DBUS_SESSION_BUS_ADDRESS = address;
  const stdio = ["ignore", "pipe", "ignore"];
  await once(box.spawn("dbus-daemon", [`--config-file=${file}`, "--print-address"], { stdio }).stdout, "data");
  return box;
}

/** Returns a function that lists the secrets in it. */
export async function startKeychain(box) {
  await withoutKeychain(box);
  const args = ["--foreground", "--unlock", "--components=secrets", `--control-directory=${box.root}/keyring`];
  box.spawn("gnome-keyring-daemon", args, { stdio: ["pipe", "ignore", "ignore"] }).stdin.end("password");
  const run = (program, args) => execFileSync(program, args, { env: box.env, encoding: "utf8", stdio: "pipe" });
  const secrets = () => run("secret-tool", ["search", "--all", "service", "tiller"]);
  await expect.poll(secrets).toBe("");
  return () => [...secrets().matchAll(/^secret = (.*)$/gm)].map(([, secret]) => secret).sort();
}
