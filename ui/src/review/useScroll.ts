// The reader's place in the review, which holds while files above it are read, folded or reverted.

import { type RefObject, useLayoutEffect, useReducer, useRef } from "react";
import type { VirtualizerHandle } from "virtua";
import { jumpTo } from "../controls/scroll";
import type { Outline } from "./outline";

/** The row of a file that lies at the top edge, and how many pixels of it are above that. */
type Anchor = { path: string; rowInFile: number; row: number; offset: number };

export type Span = { first: number; last: number };

type Scroll = {
  scroller: RefObject<HTMLDivElement | null>;
  list: RefObject<VirtualizerHandle | null>;
  /**
   * By how many rows the list is behind the outline, until it has scrolled after the place. Drawing that much further on
   * keeps the rows in view from being thrown away and made again.
   */
  lag: number;
  /** Notes the place, and returns the rows in view. */
  look: () => Span;
  putAtTop: (row: number) => void;
};

export function useScroll(outline: Outline): Scroll {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const anchor = useRef<Anchor>(undefined);
  const [, drawAgain] = useReducer((count: number) => count + 1, 0);

  function look(): Span {
    if (!scroller.current || !list.current) return { first: 0, last: 0 };
    const { scrollTop, clientHeight } = scroller.current;
    const row = list.current.findItemIndex(scrollTop + 1);
    const part = outline.partAt(row);
    const offset = scrollTop - list.current.getItemOffset(row);
    anchor.current = part && { path: part.file.path, rowInFile: row - part.start, row, offset };
    return { first: row, last: list.current.findItemIndex(scrollTop + clientHeight - 1) };
  }

  function putAtTop(row: number, offset = 0): void {
    if (scroller.current && list.current) jumpTo(scroller.current, list.current.getItemOffset(row) + offset);
  }

  /** Where the noted place is in this outline, if it has moved. */
  function moved(): Anchor | undefined {
    const held = anchor.current;
    const part = outline.partOf(held?.path);
    if (!held || !part) return undefined;
    const rowInFile = Math.min(held.rowInFile, part.length - 1);
    const row = part.start + rowInFile;
    if (row === held.row) return undefined;
    return { path: held.path, rowInFile, row, offset: rowInFile === held.rowInFile ? held.offset : 0 };
  }

  const from = anchor.current;
  const to = moved();
  useLayoutEffect(() => {
    if (!to) return;
    anchor.current = to;
    putAtTop(to.row, to.offset);
    drawAgain();
  });

  return { scroller, list, lag: from && to ? to.row - from.row : 0, look, putAtTop };
}
