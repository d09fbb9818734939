// Marks what was sought in the entries on screen, without changing their elements, and brings one match into view.

import { type RefObject, useEffect } from "react";
import { jumpTo } from "../controls/scroll";
import { fold } from "./fold";
import type { Sought } from "./sought";

const MOST_IN_AN_ENTRY = 500;
/** Rows are still being measured for a few frames after a jump. */
const SETTLING_FRAMES = 12;
const MOST_UNFOLDINGS = 8;
const FOLDED = "button[aria-expanded=false]:not([aria-haspopup]), button.more";
const NO_CONTENT = ".byline, .code-header, .unseen, time";

export function useMarks(scroller: RefObject<HTMLElement | null>, sought: Sought | null): void {
  useEffect(() => {
    const list = scroller.current;
    if (!list || !sought) return;
    const terms = sought.terms.map(fold).filter((term) => term.trim());
    const known = new WeakMap<Element, Range[]>();
    let frame = 0;
    let settling = SETTLING_FRAMES;
    let unfoldings = MOST_UNFOLDINGS;

    const rangesOf = (entry: Element): Range[] => {
      const ranges = known.get(entry) ?? rangesIn(entry, terms);
      known.set(entry, ranges);
      return ranges;
    };
    const schedule = (): void => {
      frame ||= requestAnimationFrame(mark);
    };
    const mark = (): void => {
      frame = 0;
      const entry = list.querySelector(`[data-entry-id="${sought.entryId}"]`);
      const own = entry ? rangesOf(entry) : [];
      const current = own[sought.nth] ?? own.at(-1);
      CSS.highlights.set("found", new Highlight(...[...list.querySelectorAll("[data-entry-id]")].flatMap(rangesOf)));
      CSS.highlights.set("found-current", new Highlight(...(current ? [current] : [])));
      if (!entry || settling === 0) return;
      const folded = own.length <= sought.nth && unfoldings > 0 && entry.querySelector<HTMLElement>(FOLDED);
      if (folded) {
        unfoldings -= 1;
        folded.click();
      } else {
        settling -= 1;
        if (current) bringIntoView(list, current);
      }
      schedule();
    };
    const changes = new MutationObserver((records) => {
      for (const { target } of records) {
        const entry = (target instanceof Element ? target : target.parentElement)?.closest("[data-entry-id]");
        if (entry) known.delete(entry);
      }
      schedule();
    });
    changes.observe(list, { subtree: true, childList: true, characterData: true });
    schedule();
    return () => {
      changes.disconnect();
      cancelAnimationFrame(frame);
      CSS.highlights.clear();
    };
  }, [scroller, sought]);
}

function bringIntoView(list: HTMLElement, range: Range): void {
  const match = range.getBoundingClientRect();
  const view = list.getBoundingClientRect();
  const margin = view.height / 6;
  if (match.height > 0 && (match.top < view.top + margin || match.bottom > view.bottom - margin)) {
    jumpTo(list, list.scrollTop + match.top - view.top - view.height / 3);
  }
}

/** A match may run across elements, as it does in coloured code. */
function rangesIn(entry: Element, terms: string[]): Range[] {
  const pieces: { node: Text; from: number }[] = [];
  let text = "";
  for (const walker = document.createTreeWalker(entry, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
    const node = walker.currentNode as Text;
    if (node.parentElement?.closest(NO_CONTENT)) continue;
    pieces.push({ node, from: text.length });
    text += fold(node.data);
  }
  const spans: [number, number][] = [];
  for (const term of terms) {
    for (
      let at = text.indexOf(term);
      at >= 0 && spans.length < MOST_IN_AN_ENTRY;
      at = text.indexOf(term, at + term.length)
    ) {
      spans.push([at, at + term.length]);
    }
  }
  return spans
    .sort(([a], [b]) => a - b)
    .flatMap(([start, end]) => {
      const first = pieces.findLast(({ from }) => from <= start);
      const last = pieces.findLast(({ from }) => from < end);
      if (!first || !last) return [];
      const range = new Range();
      range.setStart(first.node, unfoldedOffset(first.node.data, start - first.from));
      range.setEnd(last.node, unfoldedOffset(last.node.data, end - last.from));
      return [range];
    });
}

/** Folding changes the length of some letters. */
function unfoldedOffset(text: string, folded: number): number {
  let offset = 0;
  let passed = 0;
  for (const letter of text) {
    if (passed >= folded) break;
    offset += letter.length;
    passed += letter < "\x80" ? 1 : fold(letter).length;
  }
  return offset;
}
