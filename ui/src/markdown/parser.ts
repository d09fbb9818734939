// The Markdown that Tiller reads, and the HTML that it makes of it for the sanitiser.

import MarkdownIt from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import { visible } from "../controls/format";
import { definitions } from "./definitions";
import { github } from "./github";
import { math } from "./math";
import { linkTo, locationInCode, locationInLink } from "./paths";

export const MAX_NESTING = 40;

export const markdown = new MarkdownIt({ html: false, linkify: true, maxNesting: MAX_NESTING });
const { escapeHtml } = markdown.utils;

markdown.use(cjkFriendly).use(github).use(definitions).use(math);
// File names such as main.rs and setup.py look like domains.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

// Loading an image would tell its server what the agent put in the address, so it is a link.
markdown.renderer.rules.image = (tokens, index): string => {
  const source = String(tokens[index]?.attrGet("src") ?? "");
  const name = tokens[index]?.content;
  return `<a class="image-link" href="${escapeHtml(source)}">Image: ${escapeHtml(name || source.slice(0, 200))}</a>`;
};

const isSafeLink = markdown.validateLink;
markdown.validateLink = (url): boolean => /^file:/i.test(url) || isSafeLink(url);

markdown.renderer.rules.link_open = (tokens, index): string => {
  const url = String(tokens[index]?.attrGet("href") ?? "");
  const file = locationInLink(url);
  return `<a href="${escapeHtml(file ? linkTo(file) : url)}">`;
};

markdown.renderer.rules.code_inline = (tokens, index): string => {
  const text = tokens[index]?.content ?? "";
  const code = `<code>${escapeHtml(visible(text))}</code>`;
  const file = tokens[index]?.meta?.isInLink ? undefined : locationInCode(text);
  return file ? `<a class="file-link" href="${escapeHtml(linkTo(file))}">${code}</a>` : code;
};
