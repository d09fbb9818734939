// The browser's way in, from outside a browser.

import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { makeCertificate } from "../remote/network.js";
import { Core } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";

async function turnOn(box, ...flags) {
  const { stdout, stderr } = await box.tiller(["web", "on", ...flags]);
  expect(stderr).toContain("█");
  const { origin, hash } = new URL(stdout);
  return { origin, code: hash.replace("#pair=", "") };
}

/** Unlike `fetch`, it can send any header. */
async function ask(url, { body, ...options } = {}) {
  const request = (url.startsWith("https") ? https : http).request(url, { agent: false, ...options });
  const [response] = await once(request.end(body), "response");
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

const pair = ({ origin, code }, headers = { origin }) =>
  ask(`${origin}/pair`, { method: "POST", headers, body: JSON.stringify({ code, name: "A phone" }) });

async function dial(site, token, options = { origin: site.origin }) {
  const socket = new WebSocket(`${site.origin.replace("http", "ws")}/api`, token ? ["tiller", token] : [], options);
  await once(socket, "open");
  socket.on("error", () => {}).send(JSON.stringify({ id: 1, command: "threads_list" }));
  expect(JSON.parse((await once(socket, "message"))[0])).toEqual({ id: 1, result: [] });
  return socket;
}

test("it is off until asked for, and a link pairs one device, which is stored as a hash and revoked at once", async () => {
  const box = new Sandbox();
  expect((await new Core(box).call("web_status")).url).toBeNull();
  const site = await turnOn(box, "--listen", "0");
  expect(site.origin).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const page = await ask(site.origin);
  expect(page.text).toContain('id="root"');
  expect(page.headers["content-security-policy"]).toMatch(
    /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
  );

  const paired = await Promise.all([pair(site), pair(site)]);
  expect(paired.map(({ status }) => status).toSorted()).toEqual([200, 401]);
  const { text: token, headers } = paired.find(({ status }) => status === 200);
  expect(headers["set-cookie"]).toBeUndefined();
  const socket = await dial(site, token);
  const files = readdirSync(box.data, { recursive: true }).map((name) => join(box.data, name));
  const stored = files
    .filter((path) => statSync(path).isFile())
    .map((path) => readFileSync(path, "latin1"))
    .join();
  expect(["A phone", token, site.code].map((each) => stored.includes(each))).toEqual([true, false, false]);

  const [device] = await box.json(["web", "devices"]);
  expect(Object.keys(device)).toEqual(["id", "name", "pairedAt", "seenAt"]);
  await Promise.all([once(socket, "close"), box.tiller(["web", "revoke", device.id])]);
  await expect(dial(site, token)).rejects.toThrow("401");
  expect((await box.tiller(["web", "revoke", device.id])).status).toBe(2);
});

test("another page, another name and a cookie get nothing, and guesses and sizes are limited", async () => {
  const box = new Sandbox();
  const site = await turnOn(box, "--listen", "0");
  const { port } = new URL(site.origin);
  for (const headers of [
    {},
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { origin: site.origin, host: `other.test:${port}` },
  ]) {
    expect((await pair(site, headers)).status).toBe(403);
  }
  expect((await ask(site.origin, { headers: { host: `other.test:${port}` } })).status).toBe(403);
  expect((await ask(site.origin, { headers: { host: `localhost:${port}` } })).status).toBe(200);
  expect((await ask(site.origin, { path: "/../../Cargo.toml" })).status).toBe(404);
  expect((await pair({ ...site, code: "x".repeat(5000) })).status).toBe(413);
  const token = (await pair(site)).text;
  await expect(dial(site, token, { origin: "http://127.0.0.1:1" })).rejects.toThrow("403");
  await expect(dial(site, token, {})).rejects.toThrow("403");
  await expect(dial(site, null, { origin: site.origin, headers: { cookie: `token=${token}` } })).rejects.toThrow("401");

  const statuses = [];
  for (let guess = 0; guess < 10; guess++) statuses.push((await pair({ ...site, code: String(guess) })).status);
  expect(statuses).toEqual([...Array(9).fill(401), 429]);
  expect((await pair(await turnOn(box))).status).toBe(429);
  (await dial(site, token)).close();
});

test("a link expires", async () => {
  const box = new Sandbox().write("../out/clock", "+0");
  Object.assign(box.env, {
    LD_PRELOAD: "/usr/$LIB/faketime/libfaketimeMT.so.1",
    FAKETIME_TIMESTAMP_FILE: box.path("../out/clock"),
    FAKETIME_NO_CACHE: "1",
    FAKETIME_DONT_FAKE_MONOTONIC: "1",
  });
  const [early, late] = [await turnOn(box, "--listen", "0"), await turnOn(box)];
  box.write("../out/clock", "+9m");
  expect((await pair(early)).status).toBe(200);
  box.write("../out/clock", "+11m");
  expect(await pair(late)).toMatchObject({ status: 401, text: expect.stringContaining("expired") });
});

test("it comes back with the service at the same address, and off closes every connection", async () => {
  const box = new Sandbox();
  const site = await turnOn(box, "--listen", "0");
  const token = (await pair(site)).text;
  await box.killService();
  await box.tiller(["threads"]);
  const socket = await dial(site, token);
  await Promise.all([once(socket, "close"), box.tiller(["web", "off"])]);
  await expect(ask(site.origin)).rejects.toThrow("ECONNREFUSED");
  await expect.poll(() => box.service()).toBeUndefined();
  await box.tiller(["threads"]);
  await expect(ask(site.origin)).rejects.toThrow("ECONNREFUSED");
});

test("beyond loopback it takes a certificate, and behind a proxy a name", async () => {
  const box = new Sandbox();
  const site = await turnOn(box, "--listen", "0");
  for (const [flags, words] of [
    [["--listen", "0.0.0.0:0"], "plain HTTP"],
    [["--listen", "0.0.0.0:0", "--url", "https://desk.test"], "plain HTTP"],
    [["--url", "http://desk.test"], "https://NAME"],
    [["--cert", "absent.pem", "--key", "absent.pem"], box.path("absent.pem")],
  ]) {
    expect(await box.tiller(["web", "on", ...flags])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(words),
    });
  }
  expect((await ask(site.origin)).status).toBe(200);

  const proxied = await turnOn(box, "--listen", new URL(site.origin).port, "--url", "HTTPS://Desk.test/");
  expect(proxied.origin).toBe("https://desk.test");
  expect((await pair({ ...site, code: proxied.code }, { host: "desk.test", origin: proxied.origin })).status).toBe(200);

  const { authority, cert, key } = makeCertificate(box, "web");
  box.write("cert.pem", `\ufeff${cert.replaceAll("\n", "\r\n")}`).write("key.pem", key);
  const secure = await turnOn(box, "--listen", "0", "--cert", "cert.pem", "--key", "key.pem");
  expect(secure.origin).toMatch(/^https:/);
  expect((await ask(secure.origin, { ca: readFileSync(authority) })).status).toBe(200);
});
