// Takes a picture of the page.

import { type Drawn, MAKER, type Picture, today } from "./picture";
import { isAllowedAttribute, isAllowedTag } from "./vocabulary";

/** What is not drawn, and what comes from git or the disk, which a launch adds later. */
const LEFT_OUT = "[hidden], .branch-button, .panel > :not(.bar)";
/** What a launch would not show in the same way, or not with the first styles alone. */
const SPOILS = `.dock > :not(.composer, .pinned-plan), .composer [role=listbox], .model.unchosen, .find, .formula, .diagram,
  .transcript img, .composer img`;
/** The page has one of each. */
const LANDMARKS = ["main", "nav"];

/** Undefined if the next launch would look different. */
export function takePicture(panes: Element, threadId: string, draft: string): Picture | undefined {
  const isDrawable = (element: Element): boolean => isAllowedTag(tagOf(element)) || element.closest(LEFT_OUT) !== null;
  if (panes.querySelector(SPOILS) || ![...panes.querySelectorAll("*")].every(isDrawable)) return undefined;
  const leftOut = new Set([...panes.querySelectorAll(LEFT_OUT), ...rowsOutOfSight(panes), ...rowsOfMovedList(panes)]);
  return {
    maker: MAKER,
    threadId,
    draft,
    theme: document.documentElement.dataset.theme ?? "system",
    width: innerWidth,
    height: innerHeight,
    day: today(),
    content: copy(panes, leftOut),
  };
}

function tagOf({ localName }: Element): string {
  return LANDMARKS.includes(localName) ? "div" : localName;
}

function copy(element: Element, leftOut: Set<Element>): Drawn {
  const kept = [...element.attributes].filter(({ name, value }) => isAllowedAttribute(name, value));
  const attributes = Object.fromEntries(kept.map(({ name, value }) => [name, value]));
  if (element.matches(".transcript-scroller")) attributes["data-scroll"] = String(element.scrollTop);
  const children = [...element.childNodes].flatMap((child): Drawn[] => {
    if (child instanceof Text) return [child.data];
    return child instanceof Element && !leftOut.has(child) ? [copy(child, leftOut)] : [];
  });
  return [tagOf(element), attributes, children];
}

/** A virtual list places each row by itself, so the others stay where they are. */
function rowsOutOfSight(panes: Element): Element[] {
  const rows = panes.querySelectorAll(".transcript-scroller > * > :first-child > *, .sidebar-list > * > *");
  return [...rows].filter((row) => {
    const { top, bottom } = row.getBoundingClientRect();
    return bottom <= 0 || top >= innerHeight;
  });
}

/** A launch shows the list from its top, unless the open thread lies further down. */
function rowsOfMovedList(panes: Element): Element[] {
  const list = panes.querySelector(".sidebar-list");
  if (!list) return [];
  const open = list.querySelector("[aria-current=true]")?.getBoundingClientRect();
  return list.scrollTop === 0 && open && open.bottom <= list.getBoundingClientRect().bottom ? [] : [...list.children];
}
