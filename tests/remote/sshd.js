// Another machine, for `tiller --host`: a real sshd on loopback, behind a wire that a test can break.

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { binary } from "../support/sandbox.js";
import { listen, Wire } from "./network.js";

/** Makes `far` reachable from `near` as the host "desk". Returns the wire. */
export async function reachOverSsh(near, far) {
  const file = (name) => join(near.root, name);
  for (const key of ["host-key", "user-key"])
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", file(key)]);
  if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });
  const environment = { ...far.env, PATH: `${dirname(binary("tiller"))}:${far.env.PATH}` };
  // Only the sandbox's variables reach the command, whatever the account's start-up files say.
  const variables = Object.entries(environment).map(([name, value]) => `${name}=${value}`);
  near.write(
    file("sshd_config"),
    `HostKey ${file("host-key")}
AuthorizedKeysFile ${file("user-key.pub")}
StrictModes no
PasswordAuthentication no
PermitUserRC no
SetEnv HOME=${far.home}
ForceCommand exec env -i ${variables.join(" ")} sh -c "$SSH_ORIGINAL_COMMAND"
`,
  );
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    near.spawn("/usr/sbin/sshd", ["-i", "-e", "-f", file("sshd_config")], {
      env: {},
      stdio: [socket, socket, "ignore"],
    });
    socket.destroy();
  });
  near.stops.push(() => server.close());
  const wire = await Wire.to(near, await listen(server));
  near.write(
    file("ssh_config"),
    `Host desk
HostName 127.0.0.1
Port ${wire.port}
User ${userInfo().username}
IdentityFile ${file("user-key")}
BatchMode yes
UserKnownHostsFile ${file("known-hosts")}
StrictHostKeyChecking accept-new
`,
  );
  near.write(file("bin/ssh"), `#!/bin/sh\nexec /usr/bin/ssh -F ${file("ssh_config")} "$@"\n`, { mode: 0o755 });
  near.env.PATH = `${file("bin")}:${near.env.PATH}`;
  return wire;
}
