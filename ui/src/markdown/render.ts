// The one place where text becomes HTML.

import DOMPurify from "dompurify";
import MarkdownIt from "markdown-it";
import { visible } from "../controls/format";
import { linkTo, locationInCode, locationInLink, locationOf } from "./paths";

const MAX_NESTING = 40;

// Link definitions stay as text: blocks are rendered separately, so one could not apply to other blocks.
const markdown = new MarkdownIt({ html: false, linkify: true, maxNesting: MAX_NESTING }).disable("reference");
// File names such as main.rs and setup.py look like domains.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
const { escapeHtml } = markdown.utils;

// Loading an image would tell its server what the agent put in the address, so it is a link.
markdown.renderer.rules.image = (tokens, index): string => {
  const source = String(tokens[index]?.attrGet("src") ?? "");
  const name = tokens[index]?.content;
  return `<a href="${escapeHtml(source)}">Image: ${escapeHtml(name || source.slice(0, 200))}</a>`;
};

const isSafeLink = markdown.validateLink;
markdown.validateLink = (url): boolean => url.startsWith("file://") || isSafeLink(url);

markdown.renderer.rules.link_open = (tokens, index): string => {
  const url = String(tokens[index]?.attrGet("href") ?? "");
  const file = locationInLink(url);
  return `<a href="${escapeHtml(file ? linkTo(file) : url)}">`;
};

markdown.renderer.rules.code_inline = (tokens, index): string => {
  const text = tokens[index]?.content ?? "";
  const code = `<code>${escapeHtml(visible(text))}</code>`;
  const file = tokens[index]?.meta?.isInLink ? undefined : locationInCode(text);
  return file ? `<a class="path" href="${escapeHtml(linkTo(file))}">${code}</a>` : code;
};

function render(block: string): string {
  const tokens = markdown.parse(block, {});
  // The parser drops blocks that lie deeper, and puts no limit on emphasis, where depth would stall the page.
  const all = tokens.flatMap((token) => token.children ?? [token]);
  if (all.some((token) => token.nesting === 1 && token.level >= MAX_NESTING - 1)) {
    return `<pre><code>${escapeHtml(block)}</code></pre>`;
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

const ALLOWED = {
  ALLOWED_TAGS: "a blockquote br code em h1 h2 h3 h4 h5 h6 hr li ol p pre s strong table tbody td th thead tr ul".split(
    " ",
  ),
  ALLOWED_ATTR: ["class", "href", "start", "style"],
  ALLOW_DATA_ATTR: false,
  RETURN_DOM_FRAGMENT: true as const,
};

export function renderBlocks(blocks: string[]): DocumentFragment {
  const html = blocks.map(render).join("");
  const fragment = DOMPurify.sanitize(html, ALLOWED) ?? new DocumentFragment();
  for (const link of fragment.querySelectorAll("a")) {
    const url = link.getAttribute("href") ?? "";
    const file = locationOf(url);
    link.title = file ? `Open ${visible(file.path)} in your editor` : url;
  }
  return fragment;
}
