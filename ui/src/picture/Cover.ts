// A picture on screen, over the page that is coming alive. Its composer takes keys meanwhile.

import { drawPicture } from "./draw";
import type { Picture } from "./picture";
import { TypeAhead } from "./TypeAhead";

/** A press of Enter, which only the living page can act on, and the composer's text at the time. */
type Sending = { text: string; key: KeyboardEventInit };

/** Scrolling rounds to the page's pixels, and at some zooms again to the screen's. */
const ROUNDING_PX = 1.5;
const IME_KEY_CODE = 229;
const LANDMARKS = ".entry, .thread-item, .composer-options";

export class Cover {
  readonly sendings: Sending[] = [];
  readonly typeAhead = new TypeAhead();
  readonly box: HTMLTextAreaElement;
  isComposing = false;
  readonly #element: HTMLElement;
  readonly #listening = new AbortController();

  constructor(readonly picture: Picture) {
    this.#element = drawPicture(picture);
    const box = this.#element.querySelector("textarea");
    if (!box) throw new Error("The picture of the first screen has no composer.");
    // It comes before the page's own, so `focusComposer` leaves the focus here.
    this.box = Object.assign(box, { id: "composer", value: picture.draft, ariaLabel: "Message" });
    document.documentElement.dataset.theme = picture.theme;
    document.body.prepend(this.#element);
    this.#fit();
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);

    const options = { signal: this.#listening.signal };
    addEventListener("resize", () => this.#fit(), options);
    // A click on nothing would take the focus away.
    addEventListener("mousedown", (event) => event.preventDefault(), options);
    box.addEventListener("keydown", (event) => this.#keep(event));
    box.addEventListener("input", () => box.parentElement?.setAttribute("data-copy", box.value));
    box.addEventListener("compositionstart", () => (this.isComposing = true));
    box.addEventListener("compositionend", () => (this.isComposing = false));
  }

  /** Whether `page` has all that can be seen of the picture, in the same places. */
  isMatchedBy(page: Element): boolean {
    if (this.#element.hidden) return true;
    const drawn = landmarksIn(page);
    return landmarksIn(this.#element).every(({ top, parts }) =>
      drawn.some((each) => Math.abs(each.top - top) <= ROUNDING_PX && each.parts === parts),
    );
  }

  remove(): void {
    this.#listening.abort();
    this.#element.remove();
  }

  /** Rows have their places for one size only, and the desktop may give the window another. */
  #fit(): void {
    this.#element.hidden = innerWidth !== this.picture.width || innerHeight !== this.picture.height;
    for (const list of this.#element.querySelectorAll<HTMLElement>("[data-scroll]")) {
      list.scrollTop = Number(list.dataset.scroll);
    }
  }

  #keep(event: KeyboardEvent): void {
    const { key, code, ctrlKey, metaKey, altKey, shiftKey, repeat } = event;
    if (event.isComposing || event.keyCode === IME_KEY_CODE) return;
    if (key !== "Enter" || shiftKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (repeat) return;
    this.sendings.push({ text: this.box.value, key: { key, code, ctrlKey, metaKey, altKey, shiftKey } });
    this.box.value = "";
  }
}

/** A row's parts tell whether its colours and details have come. */
function landmarksIn(root: Element): { top: number; parts: number }[] {
  return [...root.querySelectorAll(LANDMARKS)].map((element) => ({
    top: element.getBoundingClientRect().top,
    parts: element.getElementsByTagName("*").length,
  }));
}
