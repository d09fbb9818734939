// Gives rendered code blocks their colours and a copy button.

import { COPIED_MS } from "../controls/CopyButton";
import { visibleOutput } from "../controls/format";

export function dressCode(fragment: DocumentFragment): void {
  for (const code of fragment.querySelectorAll("pre > code")) {
    const text = visibleOutput(code.textContent ?? "");
    const language = /language-(\S+)/.exec(code.className)?.[1]?.toLowerCase() ?? "";
    code.textContent = text;
    const header = element("div", "code-header", language);
    header.append(copyButton(text));
    const block = element("div", "code-block", "");
    const pre = code.parentElement as HTMLElement;
    // It can scroll sideways, so the keyboard must be able to reach it.
    pre.tabIndex = 0;
    pre.replaceWith(block);
    block.append(header, pre);
    if (language) void colour(code, text, language);
  }
}

async function colour(code: Element, text: string, language: string): Promise<void> {
  const tokens = (await import("./syntax")).tokenise(text, language);
  code.replaceChildren(
    ...tokens.map((token) => (token.className ? element("span", token.className, token.text) : token.text)),
  );
}

function copyButton(text: string): HTMLElement {
  const button = element("button", "quiet", "Copy");
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(text.replace(/\n$/, ""));
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
  });
  return button;
}

function element(tag: string, className: string, textContent: string): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent });
}
