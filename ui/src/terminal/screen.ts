// A command's output as coloured pieces of text. Commands run in a terminal, where they can go back and draw over
// what they printed. A whole emulator answers late and cuts lines at its width, so only that much is done here.

import Anser from "anser";

type Piece = { text: string; className: string };

/** How far back and across the cursor can be sent. The first is the terminal's height. */
const ROWS = 30;
const COLUMNS = 200;

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: escape sequences are made of control characters
/** Titles, links, and each sequence that neither colours, erases nor moves the cursor. */
const IGNORED =
  /\x1b(?:\][^\x07\x1b]*(?:\x07|\x1b\\)?|\[(?!\d*[A-GJK]|[\d;]*[Hm])[0-?]*[ -/]*[@-~]|[()][0-~]|[=>78cM])|\x07/g;
const MOVE = /(\r|\n|\x08|\x1b\[[\d;]*[A-HJK])/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above
/** Anser drops the sequences that it does not know, so a move's escape passes through it as this noncharacter. */
const MASK = "\ufdd0";

export function pieces(output: string): Piece[] {
  const screen = new Screen();
  const parts = output.replaceAll(MASK, "\ufffd").replace(IGNORED, "").split(MOVE);
  const masked = parts.map((part, index) => (index % 2 ? part.replace("\x1b", MASK) : part)).join("");
  for (const { content, fg, decorations } of Anser.ansiToJson(masked, { use_classes: true, remove_empty: true })) {
    const className = [fg, ...decorations.map((name) => `ansi-${name}`)].filter(Boolean).join(" ");
    for (const [index, part] of content.replaceAll(MASK, "\x1b").split(MOVE).entries()) {
      if (index % 2) screen.move(part);
      else screen.print(part, className);
    }
  }
  return screen.pieces();
}

class Screen {
  /** Each cell is one letter. A line has holes where nothing was printed. */
  #lines: (Piece | undefined)[][] = [[]];
  #row = 0;
  #column = 0;

  get #line(): (Piece | undefined)[] {
    return (this.#lines[this.#row] ??= []);
  }

  get #top(): number {
    return Math.max(0, this.#lines.length - ROWS);
  }

  print(text: string, className: string): void {
    const line = this.#line;
    for (const letter of text) line[this.#column++] = { text: letter, className };
  }

  move(sequence: string): void {
    const [given = 0, second = 1] = sequence.slice(2, -1).split(";").map(Number);
    const count = Math.min(given || 1, COLUMNS);
    const rowAt = (row: number): number => Math.max(this.#top, Math.min(row, this.#lines.length - 1));
    const go = (row: number, column: number): void => {
      this.#row = row;
      this.#column = Math.max(0, column);
    };
    const moves: Record<string, () => void> = {
      "\n": () => go(this.#row + 1, 0),
      "\r": () => go(this.#row, 0),
      "\b": () => go(this.#row, this.#column - 1),
      A: () => go(rowAt(this.#row - count), this.#column),
      B: () => go(rowAt(this.#row + count), this.#column),
      C: () => go(this.#row, Math.min(this.#column + count, Math.max(this.#column, COLUMNS))),
      D: () => go(this.#row, this.#column - count),
      E: () => go(rowAt(this.#row + count), 0),
      F: () => go(rowAt(this.#row - count), 0),
      G: () => go(this.#row, count - 1),
      H: () => go(rowAt(this.#top + count - 1), Math.min(second, COLUMNS) - 1),
      J: () => this.#eraseScreen(given),
      K: () => this.#eraseLine(given),
    };
    moves[sequence.slice(-1)]?.();
  }

  /** 0 is from the cursor on, 1 up to it, and 2 all. */
  #eraseLine(mode: number): void {
    if (mode === 1) this.#line.fill(undefined, 0, Math.min(this.#column + 1, COLUMNS));
    else this.#line.splice(mode === 0 ? this.#column : 0);
  }

  #eraseScreen(mode: number): void {
    if (mode === 2) this.#row = this.#top;
    if (mode !== 0 && mode !== 2) return;
    this.#eraseLine(mode);
    this.#lines.splice(this.#row + 1);
  }

  pieces(): Piece[] {
    const pieces: Piece[] = [];
    const add = ({ text, className }: Piece): void => {
      const last = pieces.at(-1);
      if (last?.className === className) last.text += text;
      else pieces.push({ text, className });
    };
    const isBlank = (cell: Piece | undefined): boolean => !cell?.text.trim();
    const end = this.#lines.findLastIndex((line) => line?.some((cell) => !isBlank(cell)));
    for (const [row, line = []] of this.#lines.slice(0, end + 1).entries()) {
      if (row > 0) add({ text: "\n", className: pieces.at(-1)?.className ?? "" });
      const cells = line.slice(0, line.findLastIndex((cell) => !isBlank(cell)) + 1);
      for (const cell of cells) add(cell ?? { text: " ", className: "" });
    }
    return pieces;
  }
}
