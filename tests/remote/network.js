// `tiller serve`, and a network in front of it that a test can break. Everything listens on loopback.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as net from "node:net";
import { join } from "node:path";
import * as tls from "node:tls";
import { expect } from "vitest";
import { binary } from "../support/sandbox.js";

export const TOKEN = "a-token-for-these-tests";

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

/** Adds the remote agent "far", whose folder is the one beside the project. */
export function addRemote(box, url, settings) {
  box.env.FAR_TOKEN ??= TOKEN;
  return box.agent({ id: "far", url, tokenEnv: "FAR_TOKEN", cwd: box.out, ...settings });
}

export function connected(thread, status = "connected") {
  return thread.until(({ connection }) => connection?.status === status && connection);
}

export async function serve(box, { id = "mock", args = [], env = { TILLER_SERVE_TOKEN: TOKEN } } = {}) {
  // Under another name than the window, which tests find by its command.
  const options = { argv0: "tiller", cwd: box.out, env: { ...box.env, ...env } };
  const server = { process: box.spawn(binary("tiller"), ["serve", id, "--listen", "0", ...args], options), said: "" };
  server.process.stderr.setEncoding("utf8").on("data", (piece) => (server.said += piece));
  await expect.poll(() => server.said).toMatch(/Serving .*\n/);
  return Object.assign(server, { port: Number(server.said.match(/ws:\/\/127\.0\.0\.1:(\d+)\/acp/)[1]) });
}

export class Wire {
  dials = 0;
  isDown = false;
  #links = new Set();

  /** With `certificate`, it is a TLS proxy. */
  static async to(box, port, certificate) {
    const wire = new Wire();
    const carry = (near) => wire.#carry(near, port);
    const server = certificate ? tls.createServer(certificate, carry) : net.createServer(carry);
    server.on("connection", () => wire.dials++);
    wire.port = await listen(server);
    box.stops.push(() => {
      wire.cut();
      server.close();
    });
    return wire;
  }

  #carry(near, port) {
    if (this.isDown) return near.destroy();
    const link = { ends: [near, net.connect(port, "127.0.0.1")], isSilent: false };
    this.#links.add(link);
    for (const [from, to] of [link.ends, link.ends.toReversed()]) {
      from.on("data", (bytes) => link.isSilent || link.deaf === to || to.write(bytes));
      from.on("close", () => link.isSilent || to.end());
      from.on("error", () => {});
    }
  }

  /** Both ends see their links close, and none opens until `mend`. */
  cut() {
    this.isDown = true;
    for (const { ends } of this.#links) for (const end of ends) end.destroy();
  }

  mend() {
    this.isDown = false;
  }

  /** As `silence`, but what the near ends send still arrives. */
  silenceAnswers() {
    this.isDown = true;
    for (const link of this.#links) [link.deaf] = link.ends;
  }

  /** The open links stay open and carry nothing, as after a change of network. None opens until `mend`. */
  silence() {
    this.isDown = true;
    for (const link of this.#links) link.isSilent = true;
  }
}

/** A certificate for 127.0.0.1, and the file of the new authority that signed it. */
export function makeCertificate(box, name) {
  const pem = (part) => join(box.root, `${name}-${part}.pem`);
  const authority = pem("ca");
  const authorityKey = pem("ca-key");
  const cert = pem("cert");
  const key = pem("key");
  const make = (subject, out, keyOut, ...more) => {
    const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${subject}`.split(" ");
    execFileSync("openssl", [...args, "-out", out, "-keyout", keyOut, ...more], { stdio: "pipe" });
  };
  make(name, authority, authorityKey);
  const extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"];
  make("agent", cert, key, "-CA", authority, "-CAkey", authorityKey, ...extensions);
  return { authority, cert: box.read(cert), key: box.read(key) };
}
