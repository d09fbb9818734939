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
import { id, Viewer } from "./viewer.js";

export { id, Key };

const SCREENSHOTS = join(ROOT, ".cache", "screenshots");
const FIND_WINDOW = ["search", "--onlyvisible", "--name", "^Tiller( on .*)?$"];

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

export class Window extends Viewer {
  static async open(box, args = [box.ws]) {
    const window = await Window.launch(box, args, join(ROOT, "ui", "dist"));
    await window.alive();
    return window;
  }

  /** It waits for nothing in the page, which comes from the folder `ui`. */
  static async launch(box, args, ui, program = binary("tiller")) {
    const automation = { TAURI_WEBVIEW_AUTOMATION: "true", TILLER_UI_DIR: ui };
    const env = { ...DESKTOP, ...box.env, ...automation };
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
        "webkitgtk:browserOptions": { binary: program, args },
      },
    });
    box.stops.push(async (failed) => {
      if (!failed || window.killed) return;
      console.error(`The window showed:\n${(await window.texts("main")).join("\n").slice(-2000)}`);
      await window.screenshot(`failed-${port}`);
    });
    return window;
  }

  /** Waits until the page has been rendered, and no early picture covers it. */
  async alive() {
    await this.appears("main");
    await this.lacks(".cover");
  }

  /** The window's own process. */
  process() {
    return this.box.processes().find(({ command }) => /^tiller (--host\S+ )?-- /.test(command));
  }

  /** The service goes on. */
  kill() {
    if (this.killed) return;
    this.killed = true;
    const app = this.process();
    if (app) process.kill(app.pid, "SIGKILL");
  }

  async crash() {
    this.kill();
    await this.box.stopService("SIGKILL");
  }

  run(script, ...args) {
    return this.browser.execute(script, ...args);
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

  press(key) {
    return this.keys(Key[key]);
  }

  value(selector) {
    return this.browser.$(selector).getValue();
  }

  async resize(width, height) {
    execFileSync("xdotool", [...FIND_WINDOW, "windowsize", String(width), String(height)]);
    await expect.poll(() => this.run(() => innerWidth)).toBe(width);
  }

  /** Runs axe. With SCREENSHOTS=1 it also saves the window in both themes, which needs ImageMagick and xdotool. */
  async screenshot(name, { checksAccess = !name.startsWith("failed") } = {}) {
    if (checksAccess) await expectAccessible(this);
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
