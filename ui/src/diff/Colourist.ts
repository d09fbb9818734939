// A worker that colours text. Even one line can take longer than a frame, while its language is compiled.

import type { Coloured, Job } from "./colours.worker";

/** The worker holds megabytes, so it ends when it has had no work for this long. */
const IDLE_MS = 5000;

export class Colourist {
  readonly #waiting: { resolve: (coloured: Coloured) => void; reject: (error: Error) => void }[] = [];
  #worker: Worker | undefined;
  #idle: ReturnType<typeof setTimeout> | undefined;

  colour(job: Job): Promise<Coloured> {
    clearTimeout(this.#idle);
    this.#worker ??= this.#start();
    this.#worker.postMessage(job);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  #start(): Worker {
    const worker = new Worker(new URL("./colours.worker.ts", import.meta.url));
    worker.addEventListener("message", ({ data }) => {
      this.#waiting.shift()?.resolve(data);
      if (this.#waiting.length === 0) this.#idle = setTimeout(() => this.#end(), IDLE_MS);
    });
    worker.addEventListener("error", (event) => {
      event.preventDefault();
      this.#end();
      for (const { reject } of this.#waiting.splice(0))
        reject(new Error(`A diff could not be coloured. ${event.message ?? ""}`));
    });
    return worker;
  }

  #end(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }
}
