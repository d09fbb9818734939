import { createStore, type StoreApi } from "zustand";
import { call } from "../backend";

const SAVE_EVERY_MS = 250;

/** The composer's text. Saves and sends run in order, so that a late save cannot bring back a sent message. */
export class Draft {
  readonly store: StoreApi<{ text: string }> = createStore(() => ({ text: "" }));
  #timer: ReturnType<typeof setTimeout> | undefined;
  #calls: Promise<unknown> = Promise.resolve();

  constructor(private readonly threadId: string) {}

  restore(text: string): void {
    this.store.setState({ text });
  }

  type(text: string): void {
    this.store.setState({ text });
    this.#timer ??= setTimeout(() => void this.save(), SAVE_EVERY_MS);
  }

  async save(): Promise<void> {
    if (this.#timer === undefined) return;
    this.abandon();
    const { text } = this.store.getState();
    await this.#inOrder(() => call("thread_set_draft", { threadId: this.threadId, text }));
  }

  /** Drops a save that is due. */
  abandon(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  async send(): Promise<void> {
    const { text } = this.store.getState();
    this.abandon();
    this.restore("");
    try {
      await this.#inOrder(() => call("agent_prompt", { threadId: this.threadId, text }));
    } catch (error) {
      this.type([text, this.store.getState().text].filter(Boolean).join("\n\n"));
      throw error;
    }
  }

  /** Sends another message, and keeps the draft. */
  async sendInstead(text: string): Promise<void> {
    await this.#inOrder(() => call("agent_prompt", { threadId: this.threadId, text }));
    // The core has cleared the stored draft, as it does for every prompt.
    this.type(this.store.getState().text);
    await this.save();
  }

  #inOrder(work: () => Promise<unknown>): Promise<unknown> {
    const result = this.#calls.then(work);
    this.#calls = result.catch(() => undefined);
    return result;
  }
}
