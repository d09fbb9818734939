import { createStore, type StoreApi } from "zustand";
import { call } from "../backend";
import { backedUp } from "./backup";

const SAVE_EVERY_MS = 250;

type Sending = { messageId: string; text: string };
export type Message = Sending & { threadId: string; composer: string };

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * The composer's text. Saves, attachments and sends run in order, so that a late save cannot bring back a sent
 * message, and no message overtakes its images.
 */
export class Draft {
  /** `attaching` has a promise for each image that is on its way to the core, and `sending` each message. */
  readonly store: StoreApi<{ text: string; attaching: Promise<unknown>[]; sending: Sending[] }> = createStore(() => ({
    text: "",
    attaching: [] as Promise<unknown>[],
    sending: [] as Sending[],
  }));
  /** The service lets this composer replace only what it wrote or was given. */
  readonly composer: string = newId();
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
    const { threadId, composer } = this;
    await backedUp(
      threadId,
      "typed",
      text,
      this.#inOrder(() => call("thread_set_draft", { threadId, text, composer })),
    );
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
  async send(deliver: (message: Message) => Promise<unknown> = (it) => call("agent_prompt", it)): Promise<void> {
    const { text, attaching } = this.store.getState();
    this.abandon();
    const { threadId, composer } = this;
    const message = { messageId: newId(), text };
    this.store.setState(({ sending }) => ({ text: "", sending: [...sending, message] }));
    const sent = this.#inOrder(async () => {
      await Promise.all(attaching);
      await deliver({ threadId, composer, ...message });
    });
    try {
      await backedUp(
        threadId,
        "sent",
        this.store
          .getState()
          .sending.map((each) => each.text)
          .join("\n\n"),
        sent,
      );
    } catch (error) {
      this.type([text, this.store.getState().text].filter(Boolean).join("\n\n"));
      throw error;
    } finally {
      this.store.setState(({ sending }) => ({ sending: sending.filter((each) => each !== message) }));
    }
  }

  #inOrder(work: () => Promise<unknown>): Promise<unknown> {
    const result = this.#calls.then(work);
    this.#calls = result.catch(() => undefined);
    return result;
  }
}
