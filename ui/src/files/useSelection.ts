// The lines that are selected in a file, by pointer or by key. Lines count from 0.

import { type KeyboardEvent, type MouseEvent, useState } from "react";

const PAGE = 20;

type Selection = {
  /** The end that moves. */
  cursor: number | undefined;
  first: number;
  last: number;
  select: (line: number) => void;
  onKeyDown: (event: KeyboardEvent) => void;
  onMouseDown: (event: MouseEvent) => void;
  onMouseMove: (event: MouseEvent) => void;
};

function lineAt({ target }: MouseEvent): number | undefined {
  const number = (target as Element).closest<HTMLElement>("[data-line]")?.dataset.line;
  return number ? Number(number) - 1 : undefined;
}

export function useSelection(count: number, onMoved: (line: number) => void): Selection {
  const [ends, setEnds] = useState<{ anchor: number; cursor: number }>();
  const within = (line: number): number => Math.max(0, Math.min(line, count - 1));
  const cursor = ends && within(ends.cursor);
  const anchor = ends && within(ends.anchor);

  function moveTo(line: number | undefined, extending: boolean): void {
    if (line === undefined || (extending && line === cursor)) return;
    setEnds({ anchor: extending ? (anchor ?? line) : line, cursor: line });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE, PageUp: -PAGE, Home: -count, End: count }[event.key];
    if (!step || event.altKey || (event.key.startsWith("Page") && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    getSelection()?.removeAllRanges();
    const line = within((cursor ?? -1) + step);
    moveTo(line, event.shiftKey);
    onMoved(line);
  }

  return {
    cursor,
    first: Math.min(anchor ?? -1, cursor ?? -1),
    last: Math.max(anchor ?? -1, cursor ?? -1),
    select: (line) => moveTo(within(line), false),
    onKeyDown,
    onMouseDown: (event) => event.button === 0 && moveTo(lineAt(event), event.shiftKey),
    onMouseMove: (event) => event.buttons === 1 && moveTo(lineAt(event), true),
  };
}
