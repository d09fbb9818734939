// Cuts a growing message into top-level Markdown blocks, looking at each line once.
// A cut that is missed does no harm: the parser then gets two blocks together.

const FENCE = /^( {0,3})(`{3,}(?=[^`]*$)|~{3,})(.*)$/s;
const LIST_ITEM = /^(?:[-*+]|\d{1,9}[.)])(?:\s|$)/;

export class BlockSplitter {
  /** Where the block that may still grow begins. */
  openFrom = 0;
  #scanned = 0;
  #fence: { marker: string; isTopLevel: boolean } | null = null;
  #afterBlankLine = false;
  #inList = false;

  get inTopFence(): boolean {
    return this.#fence?.isTopLevel ?? false;
  }

  /** `text` extends the text of the last call. Returns the blocks that it has finished. */
  advance(text: string): string[] {
    const finished: string[] = [];
    const cutAt = (index: number): void => {
      if (index > this.openFrom) finished.push(text.slice(this.openFrom, index));
      this.openFrom = index;
    };
    for (let end = text.indexOf("\n", this.#scanned); end >= 0; end = text.indexOf("\n", this.#scanned)) {
      const cut = this.#read(text.slice(this.#scanned, end));
      if (cut === "before") cutAt(this.#scanned);
      this.#scanned = end + 1;
      if (cut === "after") cutAt(this.#scanned);
    }
    // A paragraph is one long line, and its first letter already shows that the block before it has ended.
    const next = text.slice(this.#scanned, this.#scanned + 1);
    if (!this.#fence && this.#afterBlankLine && /\p{L}/u.test(next)) cutAt(this.#scanned);
    return finished;
  }

  #read(line: string): "before" | "after" | null {
    const [, indent, marker, rest] = FENCE.exec(line) ?? [];
    if (this.#fence) {
      const { isTopLevel } = this.#fence;
      if (!marker?.startsWith(this.#fence.marker) || rest?.trim()) return null;
      this.#fence = null;
      return isTopLevel ? "after" : null;
    }
    const afterBlankLine = this.#afterBlankLine;
    const wasInList = this.#inList;
    this.#afterBlankLine = line.trim() === "";
    if (marker) this.#fence = { marker, isTopLevel: indent === "" };
    if (/^(\s|$)/.test(line)) return null;
    const isItem = LIST_ITEM.test(line);
    const begins = Boolean(marker) || (afterBlankLine && !(isItem && wasInList));
    this.#inList = isItem || (wasInList && !begins);
    return begins ? "before" : null;
  }
}
