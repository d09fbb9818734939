// The one place where text becomes HTML.

import DOMPurify from "dompurify";
import MarkdownIt from "markdown-it";
import { linkTo, placeInCode, placeInLink, placeOf } from "./paths";

// Blocks are rendered apart, so a link definition could not reach its uses and would only vanish.
const markdown = new MarkdownIt({ html: false, linkify: true, maxNesting: 40 }).disable("reference");
// File names such as main.rs and setup.py look like domains.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
const { escapeHtml } = markdown.utils;

// Loading an image would tell its server what the agent put in the address, so it is a link.
markdown.renderer.rules.image = (tokens, index): string => {
  const [source, name] = [String(tokens[index]?.attrGet("src") ?? ""), tokens[index]?.content];
  return `<a href="${escapeHtml(source)}">Image: ${escapeHtml(name || source.slice(0, 200))}</a>`;
};

const isSafeLink = markdown.validateLink;
markdown.validateLink = (url): boolean => url.startsWith("file://") || isSafeLink(url);

markdown.renderer.rules.link_open = (tokens, index): string => {
  const url = String(tokens[index]?.attrGet("href") ?? "");
  const place = placeInLink(url);
  return `<a href="${escapeHtml(place ? linkTo(place) : url)}">`;
};

markdown.renderer.rules.code_inline = (tokens, index): string => {
  const text = tokens[index]?.content ?? "";
  const [code, place] = [`<code>${escapeHtml(text)}</code>`, placeInCode(text)];
  const isInLink = place && tokens.findLast((token, at) => at < index && token.type.startsWith("link_"))?.nesting === 1;
  return place && !isInLink ? `<a class="path" href="${escapeHtml(linkTo(place))}">${code}</a>` : code;
};

const ALLOWED = {
  ALLOWED_TAGS: "a blockquote br code em h1 h2 h3 h4 h5 h6 hr li ol p pre s strong table tbody td th thead tr ul".split(
    " ",
  ),
  ALLOWED_ATTR: ["class", "href", "start", "style"],
  ALLOW_DATA_ATTR: false,
  RETURN_DOM_FRAGMENT: true as const,
};

export function renderBlocks(blocks: string[]): DocumentFragment {
  const html = blocks.map((block) => markdown.render(block)).join("");
  const fragment = DOMPurify.sanitize(html, ALLOWED) ?? new DocumentFragment();
  for (const link of fragment.querySelectorAll("a")) {
    const url = link.getAttribute("href") ?? "";
    const place = placeOf(url);
    link.title = place ? `Open ${place.path} in your editor` : url;
  }
  return fragment;
}
