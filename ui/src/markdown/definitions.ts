// Reference links and footnotes. Blocks are rendered separately, so what a message defines is gathered first.
// A definition that nothing refers to stays as text: the parser's own rule would hide whatever it said.

import type { MarkdownIt, StateCore, StateInline } from "markdown-it";

/** Links by their normalised labels, under the name that the parser looks for. */
export type Definitions = { references: Record<string, { href: string; title: string }>; footnotes: Set<string> };

const MAY_DEFINE = /^ {0,3}\[[^[\]\n]+\]:/m;
const LINK = /^\s*\[([^^[\]][^[\]]*)\]:\s*<?([^\s<>]+)>?(?:\s+["'(].*["')])?\s*$/;
const FOOTNOTE = /^\s*\[\^([^\s[\]]+)\]:/;
const FOOTNOTE_MARK = /\[\^([^\s[\]]+)\]/y;
const LABEL = /\[([^[\]\n]+)\](?!:)/g;

export function gatherDefinitions(markdown: MarkdownIt, blocks: string[]): Definitions | undefined {
  const defining = blocks.filter((block) => MAY_DEFINE.test(block));
  if (defining.length === 0) return undefined;
  const { normalizeReference } = markdown.utils;
  const used = new Set([...blocks.join("").matchAll(LABEL)].map(([, label = ""]) => normalizeReference(label)));
  const paragraphs = defining.flatMap((block) => markdown.parse(block, {})).filter(({ type }) => type === "inline");
  const definitions: Definitions = { references: Object.create(null), footnotes: new Set() };
  for (const line of paragraphs.flatMap(({ content }) => content.split("\n"))) {
    const [, label = "", address = ""] = LINK.exec(line) ?? [];
    const href = markdown.normalizeLink(address);
    if (used.has(normalizeReference(label)) && href && markdown.validateLink(href)) {
      definitions.references[normalizeReference(label)] ??= { href, title: "" };
    }
    const footnote = FOOTNOTE.exec(line)?.[1];
    if (footnote) definitions.footnotes.add(footnote);
  }
  return definitions;
}

export function definitions(markdown: MarkdownIt): void {
  markdown.disable("reference");
  markdown.core.ruler.after("block", "used_definitions", hideUsedLinks);
  markdown.inline.ruler.before("link", "footnote", footnote);
  markdown.renderer.rules.footnote = (tokens, index): string =>
    `<em class="footnote">${markdown.utils.escapeHtml(tokens[index]?.content ?? "")}</em>`;
}

function hideUsedLinks({ tokens, env, md }: StateCore): void {
  const { references } = env as Partial<Definitions>;
  if (!references) return;
  const isUsed = (line: string): boolean => {
    const [, label = "", address = ""] = LINK.exec(line) ?? [];
    return references[md.utils.normalizeReference(label)]?.href === md.normalizeLink(address);
  };
  for (const inline of tokens.filter(({ type }) => type === "inline")) {
    const lines = inline.content.split("\n");
    inline.content = lines.filter((line) => !isUsed(line)).join("\n");
  }
}

function footnote(state: StateInline, silent: boolean): boolean {
  FOOTNOTE_MARK.lastIndex = state.pos;
  const [mark, name = ""] = FOOTNOTE_MARK.exec(state.src) ?? [];
  if (!mark || !(state.env as Partial<Definitions>).footnotes?.has(name)) return false;
  const end = state.pos + mark.length;
  const isDefinition = state.src[end] === ":" && /^\n?$/.test(state.src.charAt(state.pos - 1));
  if (!silent && isDefinition && state.pos > 0) state.push("hardbreak", "br", 0);
  if (!silent) state.push("footnote", "", 0).content = name;
  state.pos = isDefinition ? end + 1 : end;
  return true;
}
