// Draws a block while it streams. The items of a list and the rows of a table are drawn once each, so that a frame's
// work is that of the last one, however long the block gets.

import { typesetFormulas } from "./formulas";
import { markdown } from "./parser";
import { renderBlocks } from "./render";

/** A longer paragraph or item is plain text until it ends. */
const MOST_REDRAWN = 3000;
/** Marks alone do not yet tell what a line is: a `-` under a paragraph would make that a heading. */
const UNDECIDED_LINE = /(?<=^|\n)(?:[-+*=_|:#>`~ \t]*| *\d+[.)] *)$/;
/** Most of what a frame adds is such words, and they need no parsing. */
const WORDS = /^[\p{L}\p{N}\p{M} ,.;?'’，。-]*$/u;
/** A line that has begun to read as text, and is not at the edge of a cell or inside an address. */
const IN_TEXT = /\p{L}[^\n|]*$(?<!:\/\/\S*)/u;
const HOLDS_TEXT = "p, li, td, h1, h2, h3, h4, h5, h6";
const ITEMS = "ul, ol, tbody";

export class GrowingBlock {
  #text = "";
  /** What comes before this is drawn for good. */
  #settled = 0;
  /** How much of the rest was found to be one item. A long one is not parsed again for every line. */
  #parsed = 0;
  /** The head of the table that the rest belongs to. */
  #head = "";
  /** The list or the table's body that the rest goes on with. */
  #items: Element | undefined;
  #provisional: Element[] = [];
  /** Where further words go, at the end of what is drawn. */
  #words: Text | undefined;

  constructor(private readonly root: HTMLElement) {}

  /** A text that does not extend the last one starts afresh. */
  advance(text: string): void {
    if (!text.startsWith(this.#text)) this.#clear();
    const added = text.slice(this.#text.length);
    this.#text = text;
    if (this.#words && WORDS.test(added)) this.#words.appendData(added);
    else this.#redraw(text);
  }

  #redraw(text: string): void {
    for (const node of this.#provisional) node.remove();
    const lines = text.slice(this.#settled, text.lastIndexOf("\n") + 1);
    if (lines.length > this.#parsed * (this.#parsed > MOST_REDRAWN ? 1.25 : 1)) this.#settle(lines);
    const rest = text.slice(this.#settled);
    const isLong = rest.length > MOST_REDRAWN;
    this.#provisional = isLong ? this.#drawPlain(rest) : this.#draw(rest.replace(UNDECIDED_LINE, ""));
    const line = rest.slice(-200);
    const holder = !isLong && IN_TEXT.test(line) ? lastWithText(this.#provisional.at(-1)) : undefined;
    this.#words = holder?.appendChild(new Text(line.endsWith(" ") ? " " : ""));
  }

  #clear(): void {
    this.root.replaceChildren();
    this.#text = "";
    this.#settled = 0;
    this.#parsed = 0;
    this.#head = "";
    this.#items = undefined;
    this.#words = undefined;
  }

  /** Draws all of these whole lines but their last block, item or row. */
  #settle(rest: string): void {
    const source = this.#head + rest;
    const tokens = markdown.parse(source, {});
    const block = tokens.findLastIndex(({ level, map }) => level === 0 && map);
    const items = tokens
      .slice(block)
      .filter(({ type, level }) => (type === "list_item_open" && level === 1) || (type === "tr_open" && level === 2));
    const isTable = tokens[block]?.type === "table_open";
    const goesOn = items.length > (isTable ? 2 : 1);
    const lines = source.split(/(?<=\n|\r(?!\n))/);
    const blockLine = tokens[block]?.map?.[0] ?? 0;
    const cutLine = goesOn ? (items.at(-1)?.map?.[0] ?? 0) : blockLine;
    const done = lines.slice(0, cutLine).join("").slice(this.#head.length);
    this.#parsed = rest.length - done.length;
    if (!done) return;
    this.#draw(done);
    this.#settled += done.length;
    this.#head = goesOn && isTable ? lines.slice(blockLine, blockLine + 2).join("") : "";
    this.#items = goesOn ? itemsOf(this.root.lastElementChild) : undefined;
  }

  /** Returns the nodes that it added. */
  #draw(text: string): Element[] {
    if (!text.trim()) return [];
    const fragment = renderBlocks([this.#head + text]);
    typesetFormulas(fragment);
    const first = fragment.firstElementChild;
    const items = this.#items ? [...(itemsOf(first)?.children ?? [])] : [];
    if (items.length > 0) first?.remove();
    this.#items?.append(...items);
    const blocks = [...fragment.children];
    this.root.append(...blocks);
    return [...items, ...blocks];
  }

  #drawPlain(text: string): Element[] {
    const plain = Object.assign(document.createElement("p"), { className: "plain", textContent: text.trimEnd() });
    return [this.root.appendChild(plain)];
  }
}

function itemsOf(block: Element | null): Element | undefined {
  return [block, block?.lastElementChild].find((element) => element?.matches(ITEMS)) ?? undefined;
}

/** The paragraph, heading, item or cell in which a block's text ends. */
function lastWithText(block: Element | undefined): Element | undefined {
  const all = block ? [block, ...block.querySelectorAll("*")] : [];
  const last = all.findLast((element) => element.matches(`${HOLDS_TEXT}, pre`) && element.textContent);
  return last?.matches(HOLDS_TEXT) ? last : undefined;
}
