// What a test does with the page in either engine. A subclass gives `run`, `click`, `type` and `press`.

import { expect } from "vitest";

export const id = (name, more = "") => `[data-testid=${name}]${more}`;

export class Viewer {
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

  async pick(model) {
    await this.click(id("model-picker"));
    await this.click(id("model-option", `[data-model="${model}"]`));
    await this.lacks("[role=menu]");
  }

  async send(text) {
    await this.type(id("composer"), text);
    await this.press("Enter");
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

  /** Pages through the question on screen until it takes this answer. */
  async readOn(kind = "allow_once") {
    const page = (option) => {
      if (document.querySelector(option)) return true;
      document.querySelector("[data-testid=long-command], [data-testid=more-to-read]")?.click();
    };
    const option = id("decision-option", `[data-kind=${kind}]:enabled`);
    await expect.poll(() => this.run(page, option), { message: option }).toBe(true);
  }

  async decide(kind) {
    await this.readOn(kind);
    await this.click(id("decision-option", `[data-kind=${kind}]`));
  }
}
