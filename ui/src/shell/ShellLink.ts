// Carries a terminal's output from the service, and its keys and size back, each in order.

import type { Terminal } from "@xterm/xterm";
import { call } from "../backend";
import { report } from "../controls/toasts";

export class ShellLink {
  #isOpen = true;
  /** Old output may hold questions to the terminal, whose answers must not be typed a second time. */
  #isReplaying = false;
  #typed = "";
  #isWriting = false;

  constructor(
    private readonly id: string,
    private readonly terminal: Terminal,
  ) {
    terminal.onData((text) => this.#type(text));
    terminal.onResize(() => this.#resize());
    // Another client may have given it another size.
    terminal.textarea?.addEventListener("focus", () => this.#resize());
    this.#resize();
  }

  /** True if the shell has ended, and false if this link was closed first. */
  async follow(isNew: boolean): Promise<boolean> {
    for (let from = 0; ; ) {
      const { text, next, ended } = await call("shell_read", { id: this.id, from });
      if (!this.#isOpen) return false;
      if (ended) this.close();
      if (ended) return true;
      this.#isReplaying = from === 0 && !isNew;
      await new Promise<void>((resolve) => this.terminal.write(text, resolve));
      this.#isReplaying = false;
      from = next;
    }
  }

  close(): void {
    this.#isOpen = false;
  }

  async #type(text: string): Promise<void> {
    if (this.#isReplaying && text.startsWith("\x1b")) return;
    this.#typed += text;
    if (this.#isWriting) return;
    this.#isWriting = true;
    while (this.#typed) {
      const text = this.#typed;
      this.#typed = "";
      await call("shell_write", { id: this.id, text }).catch((error) => this.#fail(error));
    }
    this.#isWriting = false;
  }

  #resize(): void {
    const { cols: columns, rows } = this.terminal;
    call("shell_resize", { id: this.id, columns, rows }).catch((error) => this.#fail(error));
  }

  /** That the shell has ended is for `follow` to tell. */
  #fail(error: unknown): void {
    if (this.#isOpen && (error as { code?: string }).code !== "usage") report(error);
  }
}
