// The one place where text becomes HTML.

import DOMPurify from "dompurify";
import { visible } from "../controls/format";
import type { Definitions } from "./definitions";
import { MAX_NESTING, markdown } from "./parser";
import { locationOf } from "./paths";

function render(block: string, definitions?: Definitions): string {
  const tokens = markdown.parse(block, { ...definitions });
  // The parser drops blocks that lie deeper, and puts no limit on emphasis, where depth would stall the page.
  const all = tokens.flatMap((token) => token.children ?? [token]);
  if (all.some((token) => token.nesting === 1 && token.level >= MAX_NESTING - 1)) {
    return `<pre><code>${markdown.utils.escapeHtml(block)}</code></pre>`;
  }
  for (const { children } of tokens) {
    let isInLink = false;
    for (const child of children ?? []) {
      if (child.type.startsWith("link_")) isInLink = child.nesting === 1;
      if (isInLink) child.meta = { isInLink };
    }
  }
  return markdown.renderer.render(tokens, markdown.options, {});
}

// Set once: reading its settings costs more than cleaning a line.
const sanitiser = DOMPurify(window);
sanitiser.setConfig({
  ALLOWED_TAGS: "a blockquote br code em h1 h2 h3 h4 h5 h6 hr li ol p pre s strong table tbody td th thead tr ul".split(
    " ",
  ),
  ALLOWED_ATTR: ["class", "href", "start", "style"],
  ALLOW_DATA_ATTR: false,
  RETURN_DOM_FRAGMENT: true,
});

export function renderBlocks(blocks: string[], definitions?: Definitions): DocumentFragment {
  const html = blocks.map((block) => render(block, definitions)).join("");
  const fragment = sanitiser.sanitize(html, { RETURN_DOM_FRAGMENT: true }) ?? new DocumentFragment();
  for (const link of fragment.querySelectorAll("a")) {
    const url = link.getAttribute("href") ?? "";
    const file = locationOf(url);
    link.title = file ? `Open ${visible(file.path)}` : url;
  }
  return fragment;
}

/** The text of each of a block's code blocks, in order. */
export function codeIn(block: string): string[] {
  return markdown.parse(block, {}).flatMap(({ type, content }) => (/^(fence|code_block)$/.test(type) ? [content] : []));
}
