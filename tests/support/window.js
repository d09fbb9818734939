// The real window, driven by WebdriverIO through WebKitWebDriver.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";
import { Key, remote } from "webdriverio";
import { expectAccessible } from "./axe.js";
import { binary, ROOT, Sandbox } from "./sandbox.js";

export { Key };
export const id = (name, more = "") => `[data-testid=${name}]${more}`;

const SCREENSHOTS = join(ROOT, ".cache", "screenshots");
const FIND_WINDOW = ["search", "--onlyvisible", "--name", "^Tiller$"];

const { DISPLAY, XAUTHORITY, DBUS_SESSION_BUS_ADDRESS } = process.env;
export const DESKTOP = {
  DISPLAY,
  XAUTHORITY,
  DBUS_SESSION_BUS_ADDRESS,
  NO_AT_BRIDGE: "1",
  GTK_USE_PORTAL: "0",
  WEBKIT_DISABLE_DMABUF_RENDERER: "1",
};

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export class Window {
  static async open(box, args = [box.ws]) {
    const automation = { TAURI_WEBVIEW_AUTOMATION: "true", TILLER_UI_DIR: join(ROOT, "ui", "dist") };
    const env = { ...box.env, ...DESKTOP, ...automation };
    const port = await freePort();
    box.spawn("WebKitWebDriver", [`--port=${port}`], { env, stdio: "ignore" });
    await expect.poll(async () => (await fetch(`http://127.0.0.1:${port}/status`)).ok).toBe(true);
    const window = Object.assign(new Window(), { box });
    box.stops.push(() => window.kill());
    window.browser = await remote({
      hostname: "127.0.0.1",
      port,
      logLevel: "silent",
      connectionRetryCount: 0,
      capabilities: {
        browserName: "wry",
        "wdio:enforceWebDriverClassic": true,
        "webkitgtk:browserOptions": { binary: binary("tiller"), args },
      },
    });
    box.stops.push((failed) => failed && !window.killed && window.screenshot(`failed-${port}`));
    await window.appears("main");
    return window;
  }

  kill() {
    if (this.killed) return;
    this.killed = true;
    const app = this.box.processes().find(({ command }) => command.startsWith(`${binary("tiller")} `));
    if (app) process.kill(app.pid, "SIGKILL");
  }

  run(script, ...args) {
    return this.browser.execute(script, ...args);
  }

  /** The text of each match. */
  texts(selector) {
    return this.run((selector) => [...document.querySelectorAll(selector)].map((each) => each.innerText), selector);
  }

  async shows(selector, text) {
    await expect.poll(async () => (await this.texts(selector)).join("\n"), { message: selector }).toMatch(text);
  }

  async appears(selector) {
    await expect.poll(() => this.texts(selector), { message: selector }).not.toEqual([]);
  }

  async lacks(selector) {
    await expect.poll(() => this.texts(selector), { message: selector }).toEqual([]);
  }

  /** Waits until it is there and enabled. `selector` may be WebdriverIO's own, such as `button=Retry` or `aria/Close`. */
  async click(selector) {
    const isReady = async () => (await this.browser.$(selector).isExisting()) && this.browser.$(selector).isEnabled();
    await expect.poll(isReady, { message: selector }).toBe(true);
    await this.browser.$(selector).click();
  }

  async type(selector, text) {
    await this.click(selector);
    await this.browser.$(selector).addValue(text);
  }

  keys(keys) {
    return this.browser.keys(keys);
  }

  value(selector) {
    return this.browser.$(selector).getValue();
  }

  async pick(model) {
    await this.click(id("model-picker"));
    await this.click(id("model-option", `[data-model="${model}"]`));
    await this.lacks("[role=menu]");
  }

  async send(text) {
    await this.type(id("composer"), text);
    await this.keys(Key.Enter);
    await this.shows(`[data-kind=user], ${id("queue-item")}`, text);
  }

  idle() {
    return this.appears(id("thread-view", "[data-phase=idle]"));
  }

  async turn(text) {
    await this.send(text);
    await this.idle();
  }

  /** Waits until the question on screen can be allowed. */
  answerable() {
    return this.appears(id("decision-option", "[data-kind=allow_once]:enabled"));
  }

  async resize(width, height) {
    execFileSync("xdotool", [...FIND_WINDOW, "windowsize", String(width), String(height)]);
    await expect.poll(() => this.run(() => innerWidth)).toBe(width);
  }

  decide(kind) {
    return this.click(id("decision-option", `[data-kind=${kind}]`));
  }

  /** Runs axe. With SCREENSHOTS=1 it also saves the window in both themes, which needs ImageMagick and xdotool. */
  async screenshot(name) {
    if (!name.startsWith("failed")) await expectAccessible(this);
    if (!process.env.SCREENSHOTS) return;
    const [target] = execFileSync("xdotool", FIND_WINDOW, { encoding: "utf8" }).split("\n");
    mkdirSync(SCREENSHOTS, { recursive: true });
    for (const scheme of ["dark", "light", ""]) {
      await this.browser.executeAsync((scheme, done) => {
        document.documentElement.style.colorScheme = scheme;
        requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done, 150)));
      }, scheme);
      // WebKitWebDriver's own screenshots hang on a page at rest.
      if (scheme) execFileSync("import", ["-window", target, join(SCREENSHOTS, `${name}-${scheme}.png`)]);
    }
  }
}

/** A window on a new thread with a mock agent. */
export async function openOnMock(script) {
  const box = new Sandbox().mock(script);
  const window = await Window.open(box);
  await window.pick("acp:mock");
  return { box, window };
}
