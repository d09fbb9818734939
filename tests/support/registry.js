// An ACP Registry on loopback, with the archives and packages that it points to.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { ROOT } from "./sandbox.js";

const PLATFORM = `linux-${{ x64: "x86_64", arm64: "aarch64" }[process.arch]}`;
export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

const PACKERS = {
  "tar.gz": ["tar", "-czf"],
  "tar.bz2": ["tar", "-cjf"],
  zip: ["zip", "-qr"],
};

export class Registry {
  agents = [];
  /** By path: bytes, or a function that answers. */
  files = new Map();

  static async start(box) {
    const registry = Object.assign(new Registry(), { box });
    registry.files.set("/registry.json", (response) =>
      response.end(JSON.stringify({ version: "1.0.0", agents: registry.agents })),
    );
    registry.server = createServer((request, response) => {
      const file = registry.files.get(decodeURIComponent(request.url));
      if (typeof file === "function") file(response);
      else response.writeHead(file ? 200 : 404, { "content-length": file?.length ?? 0 }).end(file);
    }).listen(0, "127.0.0.1");
    await once(registry.server, "listening");
    registry.url = `http://127.0.0.1:${registry.server.address().port}`;
    box.stops.push(() => registry.stop());
    box.mock().write(join(box.data, "settings.json"), JSON.stringify({ registryUrl: `${registry.url}/registry.json` }));
    return registry;
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  /** A program that is the mock agent, if its entry's arguments and environment reach it. */
  get program() {
    return `#!/bin/sh\nexec "${process.execPath}" "$MOCK" "$1"\n`;
  }

  get launch() {
    return { args: [join(this.box.root, "mock.json")], env: { MOCK: join(ROOT, "tests/mock/agent.mjs") } };
  }

  pack(format, files) {
    const cwd = mkdtempSync(join(this.box.out, "pack-"));
    for (const [path, content] of Object.entries(files)) this.box.write(join(cwd, path), content);
    const [program, flag] = PACKERS[format];
    execFileSync(program, [flag, `${cwd}.${format}`, ...new Set(Object.keys(files).map((it) => it.split("/")[0]))], {
      cwd,
    });
    return readFileSync(`${cwd}.${format}`);
  }

  offer(id, distribution, more) {
    const agent = { id, name: `Agent ${id}`, version: "1.0.0", description: "An agent.", distribution, ...more };
    this.agents = [...this.agents.filter((each) => each.id !== id), agent];
  }

  offerBinary(id, file, target, more) {
    this.files.set(`/${id}`, file);
    const binary = { archive: `${this.url}/${id}`, cmd: "./bin/agent", ...this.launch, ...target };
    this.offer(id, { binary: { [PLATFORM]: binary } }, more);
  }
}
