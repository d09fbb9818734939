// Groups a message's finished blocks, so that a frame's work does not grow with the message.

import { BlockSplitter } from "./blocks";

/** A piece holds blocks up to this many characters, or one longer block. */
const PIECE = 2000;

/** The last piece gains blocks. `key` is never used again. */
export type Piece = { key: number; from: number; to: number; blocks: string[] };

export class Pieces {
  splitter = new BlockSplitter();
  all: Piece[] = [];
  #text = "";
  #made = 0;

  /** A text that does not extend the last one, as when an agent rewrites its plan, starts afresh. */
  advance(text: string): void {
    if (text.slice(0, this.#text.length) !== this.#text) {
      this.splitter = new BlockSplitter();
      this.all = [];
    }
    this.#text = text;
    for (const block of this.splitter.advance(text)) {
      let piece = this.all.at(-1);
      if (!piece || piece.to - piece.from + block.length > PIECE) {
        const from = piece?.to ?? 0;
        piece = { key: this.#made++, from, to: from, blocks: [] };
        this.all.push(piece);
      }
      piece.blocks.push(block);
      piece.to += block.length;
    }
  }
}
