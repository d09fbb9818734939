// A window onto one thread. The core owns the truth: this follows its numbered batches, and reads again after a gap.

import { createStore, type StoreApi } from "zustand";
import { type AgentUpdate, type Change, type Cut, call, type Entry, type Page, type ThreadSnapshot } from "../backend";
import { withBackup } from "./backup";
import { Draft, newId } from "./Draft";
import { Unsent } from "./Unsent";

export const PAGE = 50;
/** Entries this far from the ones on screen are let go. */
export const KEPT_AROUND = 400;
/** A hidden window gets no animation frames, so a timer applies the batches after this long. */
const WITHOUT_FRAMES_MS = 200;

export function pageStart(entryId: number): number {
  return entryId - (entryId % PAGE);
}

/** With a `cut`, its text is only the end. */
export type ReadEntry = Entry & { cut?: Cut };

export type ThreadView = Pick<ThreadSnapshot, "state" | "session" | "total"> & {
  /** Changed in place; each entry in it is immutable. */
  entries: Map<number, ReadEntry>;
  /** Grows with each reading from the start, after which missing entries must be asked for again. */
  epoch: number;
};

export class OpenThread {
  // Filled by `load`, which is awaited before anything reads it.
  readonly view: StoreApi<ThreadView> = createStore(() => ({ epoch: 0 }) as ThreadView);
  readonly draft: Draft;
  readonly unsent: Unsent;
  #seq = 0;
  /** Batches wait here for the next frame, and during a read, since what it returns may already include them. */
  #held: AgentUpdate[] = [];
  #frame: ReturnType<typeof setTimeout> | undefined;
  #reads: Promise<void> = Promise.resolve();
  #openReads = 0;
  #wantedPages = new Set<number>();
  #holds = new Set<{ page: number }>();
  /** By entry id: the last batch that a page already included. Batches up to it must not be applied again. */
  #includedUpTo = new Map<number, number>();

  constructor(readonly id: string) {
    this.draft = new Draft(id);
    this.unsent = new Unsent(id);
  }

  /** Resolves once all that was typed is stored. */
  async save(): Promise<void> {
    await Promise.all([this.draft.save(), this.unsent.saved()]);
  }

  /** Stops the turn on screen, and no later one, however late the request arrives. */
  stop(): Promise<null> {
    return call("agent_cancel", { threadId: this.id, seen: this.view.getState().total });
  }

  load(): Promise<void> {
    return this.#read(async () => {
      const { epoch } = this.view.getState();
      // Only the first reading puts the stored draft in the composer.
      const composer = epoch === 0 ? this.draft.composer : newId();
      const snapshot = await call("thread_open", { threadId: this.id, composer, excerpts: true });
      const { seq, state, session, total } = snapshot;
      if (epoch === 0) this.#restoreDraft(snapshot);
      this.#seq = seq;
      this.#includedUpTo.clear();
      const byId = new Map(entriesOf(snapshot).map((entry) => [entry.id, entry]));
      this.view.setState({ state, session, total, entries: byId, epoch: epoch + 1 });
    });
  }

  /** After a break. The service may be a new one, whose batches count from the start. */
  reload(): Promise<void> {
    this.#held = [];
    return this.load();
  }

  /** However many batches come during a slow frame, they cost one render. */
  receive(update: AgentUpdate): void {
    this.#held.push(update);
    if (this.#frame !== undefined) return;
    const draw = (): void => {
      clearTimeout(this.#frame);
      cancelAnimationFrame(frame);
      this.#frame = undefined;
      this.#applyHeld();
    };
    const frame = requestAnimationFrame(draw);
    this.#frame = setTimeout(draw, WITHOUT_FRAMES_MS);
  }

  /** Loads the page that holds an entry, unless the entry is here. */
  want(entryId: number): void {
    const from = pageStart(entryId);
    const { entries, total } = this.view.getState();
    if (entryId < 0 || entryId >= total || entries.has(entryId) || this.#wantedPages.has(from)) return;
    this.#wantedPages.add(from);
    const page = this.#read(async () => {
      const page = await call("thread_page", { threadId: this.id, from, count: PAGE, excerpts: true });
      this.#takePage(page.seq, entriesOf(page), from);
    });
    void page.finally(() => this.#wantedPages.delete(from));
  }

  /** Puts the whole entry in the place of its excerpt. */
  readWhole(entryId: number): Promise<void> {
    return this.#read(async () => {
      const page = await call("thread_page", { threadId: this.id, from: entryId, count: 1 });
      this.view.getState().entries.delete(entryId);
      this.#takePage(page.seq, page.entries, entryId);
    });
  }

  /** Keeps an entry's page from being let go, until the returned function is called. */
  hold(entryId: number): () => void {
    const hold = { page: pageStart(entryId) };
    this.#holds.add(hold);
    return () => void this.#holds.delete(hold);
  }

  #restoreDraft({ draft, entries, state }: ThreadSnapshot): void {
    const sent = entries.flatMap((entry) => (entry.kind === "user" ? [entry] : []));
    const text = withBackup(
      this.id,
      draft,
      [...sent, ...state.queue].map((message) => message.text),
    );
    if (text === draft) this.draft.restore(text);
    else this.draft.type(text);
  }

  #takePage(seq: number, page: Entry[], from: number): void {
    const { entries } = this.view.getState();
    this.#forgetFarFrom(from);
    for (const entry of page.filter((each) => !entries.has(each.id))) {
      entries.set(entry.id, entry);
      if (seq > this.#seq) this.#includedUpTo.set(entry.id, seq);
    }
    this.view.setState({});
  }

  #forgetFarFrom(entryId: number): void {
    const { entries, total } = this.view.getState();
    const heldPages = new Set([...this.#holds].map(({ page }) => page));
    for (const id of entries.keys()) {
      const isFar = Math.abs(id - entryId) > KEPT_AROUND && id < total - KEPT_AROUND;
      if (isFar && !heldPages.has(pageStart(id))) entries.delete(id);
    }
  }

  #read(work: () => Promise<void>): Promise<void> {
    this.#openReads += 1;
    const read = this.#reads.then(work).finally(() => {
      this.#openReads -= 1;
      this.#applyHeld();
    });
    // The caller gets the failure; the next read goes ahead regardless.
    this.#reads = read.catch(() => undefined);
    return read;
  }

  #applyHeld(): void {
    if (this.#openReads > 0 || this.#held.length === 0) return;
    const view = { ...this.view.getState() };
    const isWhole = this.#held.splice(0).every((update) => this.#apply(view, update));
    this.view.setState(view);
    if (!isWhole) void this.load();
  }

  /** False after a gap. */
  #apply(view: ThreadView, { seq, changes }: AgentUpdate): boolean {
    if (seq <= this.#seq) return true;
    if (seq > this.#seq + 1) return false;
    this.#seq = seq;
    for (const change of changes) this.#change(view, change);
    for (const [id, upTo] of this.#includedUpTo) if (upTo <= seq) this.#includedUpTo.delete(id);
    return true;
  }

  #change(view: ThreadView, change: Change): void {
    switch (change.type) {
      case "add":
        view.total = change.entry.id + 1;
        if (!this.#includedUpTo.has(change.entry.id)) view.entries.set(change.entry.id, change.entry);
        break;
      case "replace":
        if (view.entries.has(change.entry.id) && !this.#includedUpTo.has(change.entry.id)) {
          view.entries.set(change.entry.id, change.entry);
        }
        break;
      case "append": {
        const entry = view.entries.get(change.entryId);
        if (entry && "text" in entry && !this.#includedUpTo.has(entry.id)) {
          view.entries.set(entry.id, { ...entry, text: entry.text + change.text });
        }
        break;
      }
      case "state":
        view.state = change.state;
        break;
      case "session":
        view.session = change.session;
        break;
    }
  }
}

function entriesOf({ entries, cuts }: Page): ReadEntry[] {
  return entries.map((entry) => {
    const cut = cuts?.find(({ entryId }) => entryId === entry.id);
    return cut ? { ...entry, cut } : entry;
  });
}
