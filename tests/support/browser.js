// The page in Chromium, driven by Playwright, as `tiller web` serves it.

import { existsSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, expect } from "vitest";
import { violationsInBothThemes } from "./axe.js";
import { Core } from "./core.js";
import { ROOT, Sandbox } from "./sandbox.js";
import { id, Viewer } from "./viewer.js";

export { id };

export const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };

const WAIT_MS = Number(process.env.TEST_WAIT_MS) || 40_000;

/** One browser serves all of a file's tests. */
let launched;
afterAll(async () => (await launched)?.close());

function launch() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  if (!executablePath) throw new Error("The browser tests need `chromium` on the PATH.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** `page` is Playwright's, and `core` another client of the same service. An uncaught error or a breach of the CSP fails the test. */
export class Tab extends Viewer {
  /** Pairs a new browser, which shows the thread that the core opened last. `device` is Playwright's, such as PHONE. */
  static async open(core, device) {
    const isOn = (await core.call("web_status")).url !== null;
    const { link } = await core.call("web_on", { settings: isOn ? null : { listen: "0" } });
    const tab = await Tab.blank(core, device);
    await tab.page.goto(link);
    await tab.appears("main");
    return tab;
  }

  static async blank(core, device) {
    launched ??= launch();
    const context = await (await launched).newContext({
      viewport: { width: 1180, height: 800 },
      permissions: ["clipboard-read", "clipboard-write"],
      ...device,
    });
    context.setDefaultTimeout(WAIT_MS);
    const tab = Object.assign(new Tab(), { context, core, faults: [] });
    await tab.newPage();
    core.box.stops.push(async (failed) => {
      if (failed && !tab.page.isClosed()) await tab.#save(`failed-${basename(core.box.root)}`);
      await context.close();
      expect.soft(tab.faults).toEqual([]);
    });
    return tab;
  }

  /** It takes the place of `page`, in the same browser. */
  async newPage() {
    const page = (this.page = await this.context.newPage());
    page.on("pageerror", (error) => error.stack && this.faults.push(error.stack));
    page.on("console", (line) => line.text().includes("Content Security Policy") && this.faults.push(line.text()));
  }

  /** `script` takes at most one argument. */
  run(script, argument) {
    return this.page.evaluate(script, argument);
  }

  /** Clicks the first match. `selector` may be Playwright's own, such as `role=button[name="Retry"]`. */
  click(selector) {
    return this.page.locator(selector).first().click();
  }

  async type(selector, text) {
    await this.click(selector);
    await this.page.keyboard.type(text);
  }

  /** Each is such as "Enter" or "Control+F". */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  value(selector) {
    return this.page.locator(selector).first().inputValue();
  }

  /** As this browser has stored it. */
  layout() {
    return this.run(() => JSON.parse(localStorage.getItem("layout")));
  }

  async hasFocus(selector) {
    await expect.poll(() => this.texts(`:is(${selector}):focus`), { message: `focus in ${selector}` }).not.toEqual([]);
  }

  async reload() {
    await this.page.reload();
    await this.appears("main");
  }

  /** Kills the service and drops the page, and comes back to a new service. */
  async crash() {
    const { origin } = new URL(this.page.url());
    await this.core.kill();
    await this.page.close();
    this.core = new Core(this.core.box);
    await this.core.call("service_status");
    await this.newPage();
    await this.page.goto(origin);
    await this.appears("main");
    return this;
  }

  /** Runs axe. With SCREENSHOTS=1 it also saves the page in both themes. */
  async screenshot(name) {
    await this.run(axe.source);
    expect.soft(await this.run(violationsInBothThemes)).toEqual([]);
    if (!process.env.SCREENSHOTS) return;
    for (const colorScheme of ["dark", "light"]) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.waitForTimeout(300);
      await this.#save(`${name}-${colorScheme}`);
    }
  }

  #save(name) {
    return this.page.screenshot({ path: join(ROOT, ".cache", "screenshots", `${name}.png`) });
  }
}

/** A tab on a new thread with a mock agent. `prepare` can fill the thread, or make others, before the page opens. */
export async function openOnMock(script, prepare, device) {
  const box = new Sandbox().mock(script);
  const core = new Core(box);
  const thread = await core.newThread();
  await prepare?.({ box, core, thread });
  await thread.open();
  return { box, core, thread, tab: await Tab.open(core, device) };
}
