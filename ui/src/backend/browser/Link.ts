// The browser's link to the service, which mends itself.

import type { Connection } from "../shell";
import { pair, refusal, takeLink, token } from "./pairing";
import { Socket } from "./Socket";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
const PATIENCE_AFTER_WAKING_MS = 3000;
const UNREACHED = "Tiller cannot be reached.";

export class Link {
  #status: Connection = { status: "connected", notices: [] };
  #socket: Socket | undefined;
  #isOpen = false;
  #whenOpen: (() => void)[] = [];
  #pause = FIRST_PAUSE_MS;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly emit: (name: string, payload: unknown) => void) {
    const wake = (): void => (document.hidden ? undefined : this.wake());
    document.addEventListener("visibilitychange", wake);
    for (const event of ["online", "pageshow", "focus"]) addEventListener(event, wake);
    (navigator as { connection?: EventTarget }).connection?.addEventListener("change", wake);
    // A link that is pasted into the address bar loads no new page.
    addEventListener("hashchange", () => void this.#start());
    void this.#start();
  }

  get status(): Connection {
    return this.#status;
  }

  async call(command: string, args: unknown): Promise<unknown> {
    while (!this.#socket || !this.#isOpen) await new Promise<void>((resolve) => this.#whenOpen.push(resolve));
    return this.#socket.call(command, args);
  }

  async pair(link: string): Promise<void> {
    await pair(link);
    this.#dial();
  }

  wake(): void {
    if (this.#socket) this.#socket.probe(PATIENCE_AFTER_WAKING_MS);
    else if (this.#retry !== undefined) this.#dial();
  }

  async #start(): Promise<void> {
    const link = takeLink();
    // A browser that is paired already needs no second pairing.
    const isPaired = token() !== null && (!link || (await refusal()) === undefined);
    try {
      if (link && !isPaired) await pair(link);
      this.#dial();
    } catch (error) {
      this.#set({ status: "unpaired", reason: error instanceof TypeError ? UNREACHED : (error as Error).message });
    }
  }

  #dial(): void {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    const paired = token();
    if (!paired) this.#set({ status: "unpaired" });
    else this.#socket ??= new Socket(paired, { onOpen: this.#opened, onEvent: this.emit, onClose: this.#closed });
  }

  #opened = (): void => {
    this.#isOpen = true;
    this.#pause = FIRST_PAUSE_MS;
    this.#set({ status: "connected", notices: [] });
    for (const resolve of this.#whenOpen.splice(0)) resolve();
  };

  #closed = (): void => {
    this.#socket = undefined;
    this.#isOpen = false;
    this.#set({ status: "reconnecting", reason: UNREACHED });
    void refusal().then((reason) => {
      if (reason) return this.#set({ status: "unpaired", reason });
      this.#retry = setTimeout(() => this.#dial(), this.#pause);
      this.#pause = Math.min(LONGEST_PAUSE_MS, this.#pause * 2);
    });
  };

  #set(status: Connection): void {
    this.#status = status;
    this.emit("connection", status);
  }
}
