// Gives rendered code blocks their colours and a copy button, and draws those that are diagrams.

import { COPIED_MS } from "../controls/CopyButton";
import { visibleOutput } from "../controls/format";

/** Once it is here, code is coloured before it is on the page, and so is laid out once. */
let syntax: typeof import("./syntax") | undefined;

/** `wholeTexts` gives the code blocks' texts where the fragment has only their start. */
export function dressCode(fragment: DocumentFragment, wholeTexts?: () => string[]): void {
  for (const [index, code] of fragment.querySelectorAll("pre > code").entries()) {
    const source = code.textContent ?? "";
    const text = visibleOutput(source);
    const language = /language-(\S+)/.exec(code.className)?.[1]?.toLowerCase() ?? "";
    code.textContent = text;
    const header = element("div", "code-header", language);
    header.append(copyButton(() => wholeTexts?.()[index] ?? source));
    const block = element("div", "code-block", "");
    const pre = code.parentElement as HTMLElement;
    // It can scroll sideways, so the keyboard must be able to reach it.
    pre.tabIndex = 0;
    pre.replaceWith(block);
    block.append(header, pre);
    if (language === "mermaid" && !wholeTexts) void showDiagram(header, pre, text);
    else if (language) void colour(code, text, language);
  }
}

async function colour(code: Element, text: string, language: string): Promise<void> {
  syntax ??= await import("./syntax");
  const tokens = syntax.tokenise(text, language);
  code.replaceChildren(
    ...tokens.map((token) => (token.className ? element("span", token.className, token.text) : token.text)),
  );
}

/** The source stays if it cannot be drawn, and else is a click away. */
async function showDiagram(header: HTMLElement, source: HTMLElement, text: string): Promise<void> {
  const diagram = await (await import("./diagram")).draw(text);
  if (typeof diagram === "string") return source.after(element("p", "undrawn", visibleOutput(diagram)));
  const toggle = element("button", "quiet", "Source");
  const showSource = (isShown: boolean): void => {
    toggle.setAttribute("aria-expanded", String(isShown));
    if (isShown) diagram.after(source);
    else source.remove();
  };
  toggle.addEventListener("click", () => showSource(!source.isConnected));
  header.lastElementChild?.before(toggle);
  header.after(diagram);
  showSource(false);
}

function copyButton(text: () => string): HTMLElement {
  const button = element("button", "quiet", "Copy");
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(text().replace(/\n$/, ""));
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
  });
  return button;
}

function element(tag: string, className: string, textContent: string): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent });
}
