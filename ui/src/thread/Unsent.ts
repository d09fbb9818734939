// The one rule for unsent text: what the user types is kept until they send it or cancel it. Closing what holds it,
// leaving the thread, a reload and a crash are neither.

import { createStore, type StoreApi } from "zustand";
import { call } from "../backend";

/** All that is half written in one thread, by name. Each change is stored at once, or as soon as the last one is. */
export class Unsent {
  readonly store: StoreApi<Record<string, unknown>> = createStore(() => ({}));
  #changed = new Set<string>();
  #saves: Promise<unknown> = Promise.resolve();

  constructor(private readonly threadId: string) {}

  async load(): Promise<void> {
    const stored = Object.entries(await call("unsent_list", { threadId: this.threadId }));
    this.store.setState(Object.fromEntries(stored.map(([name, json]) => [name, JSON.parse(json)])));
  }

  /** `value` is anything that JSON can hold. Undefined forgets it. */
  keep(name: string, value: unknown): void {
    if (value === this.store.getState()[name]) return;
    this.store.setState({ [name]: value });
    if (this.#changed.has(name)) return;
    this.#changed.add(name);
    const save = this.saved().then(() => {
      this.#changed.delete(name);
      return call("unsent_set", { threadId: this.threadId, name, text: JSON.stringify(this.store.getState()[name]) });
    });
    this.#saves = Promise.allSettled([save]);
    // A failure is shown as any other is.
    void save.then();
  }

  saved(): Promise<unknown> {
    return this.#saves;
  }
}
