// The page in Chromium, driven by Playwright, over the real core and under the app's CSP.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, expect } from "vitest";
import { violationsInBothThemes } from "./axe.js";
import { bridge } from "./bridge.js";
import { Core } from "./core.js";
import { ROOT, Sandbox } from "./sandbox.js";
import { id, Viewer } from "./viewer.js";

export { id };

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

/** `page` is Playwright's, and `core` the one behind it. An uncaught error or a breach of the CSP fails the test. */
export class Tab extends Viewer {
  /** Shows the thread that the core opened last. */
  static async open(core) {
    launched ??= launch();
    const context = await (await launched).newContext({
      viewport: { width: 1180, height: 800 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    context.setDefaultTimeout(WAIT_MS);
    const page = await context.newPage();
    const { url, desktopCalls } = await bridge(page, core);
    const tab = Object.assign(new Tab(), { page, core, desktopCalls, faults: [] });
    page.on("pageerror", (error) => error.stack && tab.faults.push(error.stack));
    page.on("console", (line) => line.text().includes("Content Security Policy") && tab.faults.push(line.text()));
    core.box.stops.push(async (failed) => {
      if (failed && !page.isClosed()) await tab.#save(`failed-${new URL(url).port}`);
      await context.close();
      expect.soft(tab.faults).toEqual([]);
    });
    await page.goto(url);
    await tab.appears("main");
    return tab;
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

  async hasFocus(selector) {
    await expect.poll(() => this.texts(`:is(${selector}):focus`), { message: `focus in ${selector}` }).not.toEqual([]);
  }

  async reload() {
    await this.page.reload();
    await this.appears("main");
  }

  /** Kills the core and drops the page, and returns a tab on a new core. */
  async crash() {
    await this.core.kill();
    await this.page.close();
    return Tab.open(new Core(this.core.box, ["--watch"]));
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
export async function openOnMock(script, prepare) {
  const box = new Sandbox().mock(script);
  const core = new Core(box, ["--watch"]);
  const thread = await core.newThread();
  await prepare?.({ box, core, thread });
  await thread.open();
  return { box, core, thread, tab: await Tab.open(core) };
}
