import "katex/dist/katex.min.css";
import katex from "katex";

const MAX_CHARACTERS = 4000;
const MOST_KEPT = 300;
/** No links, images or classes from a formula, and no end to its macros or its size. */
const OPTIONS = { trust: false, strict: false, maxExpand: 200, maxSize: 20 };

/** A paragraph that streams is drawn again with each frame, and a row whenever it scrolls into view. */
const latest = new Map<string, HTMLElement | string>();

/** What cannot be typeset stays as code. */
export function typeset(code: Element): void {
  const source = code.textContent ?? "";
  if (source.length > MAX_CHARACTERS) return;
  const key = `${code.className} ${source}`;
  const formula = latest.get(key) ?? render(source, code.classList.contains("displayed"));
  if (latest.size >= MOST_KEPT) latest.clear();
  latest.set(key, formula);
  if (typeof formula === "string") code.setAttribute("title", formula);
  else code.replaceWith(formula.cloneNode(true));
}

/** The formula, or else what is wrong with it. */
function render(source: string, displayMode: boolean): HTMLElement | string {
  const formula = document.createElement("span");
  formula.className = displayMode ? "formula displayed" : "formula";
  formula.dataset.source = source;
  formula.title = source;
  try {
    katex.render(source, formula, { ...OPTIONS, displayMode });
    return formula;
  } catch (error) {
    return String(error);
  }
}
