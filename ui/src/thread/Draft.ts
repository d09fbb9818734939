import { createStore, type StoreApi } from "zustand";
import { call } from "../backend";

const SAVE_EVERY_MS = 250;

/**
 * The composer's text. Saves, attachments and sends run in order, so that a late save cannot bring back a sent
 * message, and no message overtakes its images.
 */
export class Draft {
  /** `attaching` has a promise for each image that is on its way to the core. */
  readonly store: StoreApi<{ text: string; attaching: Promise<unknown>[] }> = createStore(() => ({
    text: "",
    attaching: [] as Promise<unknown>[],
  }));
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

  async attach(work: () => Promise<unknown>): Promise<void> {
    const attached = this.#inOrder(work);
    this.store.setState(({ attaching }) => ({ attaching: [...attaching, attached] }));
    await attached.finally(() =>
      this.store.setState(({ attaching }) => ({ attaching: attaching.filter((each) => each !== attached) })),
    );
  }

  /** If an image that is still on its way is refused, the message stays. */
  async send(): Promise<void> {
    const { text, attaching } = this.store.getState();
    this.abandon();
    this.restore("");
    try {
      await this.#inOrder(async () => {
        await Promise.all(attaching);
        await call("agent_prompt", { threadId: this.threadId, text });
      });
    } catch (error) {
      this.type([text, this.store.getState().text].filter(Boolean).join("\n\n"));
      throw error;
    }
  }

  #inOrder(work: () => Promise<unknown>): Promise<unknown> {
    const result = this.#calls.then(work);
    this.#calls = result.catch(() => undefined);
    return result;
  }
}
