// One WebSocket to the service. After sleep or a change of network it may be dead and look open, so it is probed.

const HEARTBEAT_MS = 15_000;
const PATIENCE_MS = 30_000;
/** The system takes this much even from a dead link. */
const SYSTEM_BUFFER_BYTES = 64_000;
const TIME_TO_OPEN_MS = 10_000;
/** The user waits for these, and their answers are short. */
const URGENT = ["agent_prompt", "agent_decide", "agent_cancel", "thread_set_draft"];
const URGENT_PATIENCE_MS = 8000;

type Waiting = { resolve: (result: unknown) => void; reject: (error: unknown) => void };
type Listener = { onOpen: () => void; onEvent: (name: string, payload: unknown) => void; onClose: () => void };

export class Socket {
  #socket: WebSocket;
  #waiting = new Map<number, Waiting>();
  #lastId = 0;
  #heartbeat: ReturnType<typeof setInterval> | undefined;
  #deadlines = [setTimeout(() => this.close(), TIME_TO_OPEN_MS)];
  #listening = new AbortController();

  constructor(
    token: string,
    private readonly listener: Listener,
  ) {
    this.#socket = new WebSocket(`${location.origin.replace("http", "ws")}/api`, ["tiller", token]);
    const options = { signal: this.#listening.signal };
    this.#socket.addEventListener("open", () => this.#opened(), options);
    this.#socket.addEventListener("message", ({ data }) => this.#receive(data), options);
    this.#socket.addEventListener("close", () => this.close(), options);
  }

  call(command: string, args: unknown): Promise<unknown> {
    if (URGENT.includes(command)) this.probe(URGENT_PATIENCE_MS);
    this.#socket.send(JSON.stringify({ id: ++this.#lastId, command, args }));
    return new Promise((resolve, reject) => this.#waiting.set(this.#lastId, { resolve, reject }));
  }

  /** Closes it unless something comes in time. An upload that is getting on counts too. */
  probe(patienceMs: number): void {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    const unsent = this.#socket.bufferedAmount;
    this.#socket.send(JSON.stringify({ command: "service_status" }));
    const judge = (): void =>
      unsent - this.#socket.bufferedAmount > SYSTEM_BUFFER_BYTES ? this.probe(PATIENCE_MS) : this.close();
    this.#deadlines.push(setTimeout(judge, patienceMs));
  }

  /** It does not wait for the other side, which may never answer. */
  close(): void {
    if (this.#listening.signal.aborted) return;
    this.#listening.abort();
    this.#socket.close();
    clearInterval(this.#heartbeat);
    this.#relax();
    this.listener.onClose();
    for (const { reject } of this.#waiting.values()) reject({ code: "disconnected" });
  }

  #opened(): void {
    this.#relax();
    this.#heartbeat = setInterval(() => this.probe(PATIENCE_MS), HEARTBEAT_MS);
    this.listener.onOpen();
  }

  #receive(line: string): void {
    this.#relax();
    const { id, result, error, event, payload } = JSON.parse(line);
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (event) this.listener.onEvent(event, payload);
    else if (error) waiting?.reject(error);
    else waiting?.resolve(result);
  }

  #relax(): void {
    for (const deadline of this.#deadlines.splice(0)) clearTimeout(deadline);
  }
}
