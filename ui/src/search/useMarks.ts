// Marks what was sought in the entries on screen, without changing their elements, and brings one match into view.

import { type RefObject, useEffect, useState } from "react";
import { jumpTo } from "../controls/scroll";
import { fold } from "./fold";
import type { Sought } from "./sought";

const MOST_IN_AN_ENTRY = 500;
/** Rows are still being measured for a few frames after a jump. */
const SETTLING_FRAMES = 12;
const MOST_UNFOLDINGS = 8;
const FOLDED = "button[aria-expanded=false]:not([aria-haspopup]), button.more";
const NO_CONTENT = ".byline, .code-header, .unseen, time, .number, .formula *";

/** Returns whether it is still on its way to the match, which may have to be unfolded and read first. */
export function useMarks(scroller: RefObject<HTMLElement | null>, sought: Sought | null): boolean {
  const [reached, setReached] = useState<Sought | null>(null);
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
    const stopSeeking = (): void => {
      settling = 0;
      setReached(sought);
    };
    const mark = (): void => {
      frame = 0;
      const entry = list.querySelector(`[data-entry-id="${sought.entryId}"]`);
      const own = entry ? rangesOf(entry) : [];
      const current = own[sought.nth] ?? own.at(-1);
      CSS.highlights.set("found", new Highlight(...[...list.querySelectorAll("[data-entry-id]")].flatMap(rangesOf)));
      CSS.highlights.set("found-current", new Highlight(...(current ? [current] : [])));
      if (!entry || settling === 0) return;
      const isDrawn = own.length > sought.nth;
      const folded = !isDrawn && unfoldings > 0 && entry.querySelector<HTMLElement>(FOLDED);
      if (folded) {
        unfoldings -= 1;
        folded.click();
      } else bringIntoView(list, current ?? startOf(entry));
      if (isDrawn && --settling === 0) stopSeeking();
      else if (isDrawn || folded) schedule();
    };
    const changes = new MutationObserver((records) => {
      for (const { target } of records) {
        const entry = (target instanceof Element ? target : target.parentElement)?.closest("[data-entry-id]");
        if (entry) known.delete(entry);
      }
      schedule();
    });
    changes.observe(list, { subtree: true, childList: true, characterData: true });
    // The reader takes over.
    const listening = new AbortController();
    const options = { capture: true, passive: true, signal: listening.signal };
    for (const type of ["wheel", "mousedown", "touchstart"]) window.addEventListener(type, stopSeeking, options);
    list.addEventListener("keydown", stopSeeking, options);
    schedule();
    return () => {
      listening.abort();
      changes.disconnect();
      cancelAnimationFrame(frame);
      // WebKit repaints for a range that leaves a highlight, but not for a highlight that is dropped.
      for (const highlight of CSS.highlights.values()) highlight.clear();
      CSS.highlights.clear();
    };
  }, [scroller, sought]);
  return sought !== null && sought !== reached;
}

function startOf(entry: Element): Range {
  const range = new Range();
  range.selectNode(document.createTreeWalker(entry, NodeFilter.SHOW_TEXT).nextNode() ?? entry);
  return range;
}

function bringIntoView(list: HTMLElement, range: Range): void {
  // A call's output and a wide block of code scroll by themselves.
  for (let box = range.startContainer.parentElement; box && box !== list; box = box.parentElement) {
    const match = range.getBoundingClientRect();
    const { top, bottom, left, right, width, height } = box.getBoundingClientRect();
    if (match.top < top || match.bottom > bottom) box.scrollTop += match.top - top - height / 3;
    if (match.left < left || match.right > right) box.scrollLeft += match.left - left - width / 3;
  }
  const match = range.getBoundingClientRect();
  const view = list.getBoundingClientRect();
  const margin = view.height / 6;
  if (match.height > 0 && (match.top < view.top + margin || match.bottom > view.bottom - margin)) {
    jumpTo(list, list.scrollTop + match.top - view.top - view.height / 3);
  }
}

/** A match may run across elements, as it does in coloured code. */
function rangesIn(entry: Element, terms: string[]): Range[] {
  const pieces: { node: Node; from: number }[] = [];
  let text = "";
  const walker = document.createTreeWalker(entry, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT, (node) =>
    node instanceof Element && node.matches(NO_CONTENT) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT,
  );
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    // A formula is found by its source, and marked whole.
    const words = node instanceof Text ? node.data : (node as HTMLElement).dataset.source;
    if (!words) continue;
    pieces.push({ node, from: text.length });
    text += fold(words);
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
      if (first.node instanceof Text) range.setStart(first.node, unfoldedOffset(first.node.data, start - first.from));
      else range.setStartBefore(first.node);
      if (last.node instanceof Text) range.setEnd(last.node, unfoldedOffset(last.node.data, end - last.from));
      else range.setEndAfter(last.node);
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
