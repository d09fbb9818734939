// Formulas, between dollars as on GitHub or in LaTeX's own brackets. Each is code until it is typeset.

import type { MarkdownIt, StateBlock, StateInline } from "markdown-it";
import { visible } from "../controls/format";

/** A single dollar hugs its formula and touches no word, so that prices and shell variables are none. */
const INLINE =
  /(?<![\w$])\$(?![\s$])((?:[^$\\\n`]|\\.){1,1000})(?<!\s)\$(?![\w${(@#])|\$`([^`\n]{1,1000})`\$|\\\((.{1,1000}?)\\\)/y;
/** Escaped brackets around a word or a number, as in `\[1\]`, are only that. */
const DISPLAYED = /\$\$([^$`]{1,4000})\$\$|\\\[(?![\w ]*\\\])([\s\S]{1,4000}?)\\\]/y;
/** A shell's `${name}` opens no formula, and an underscore that joins it to more opens no emphasis. */
const VARIABLE = /\$\{[#!]?\w[^\s`{}]{0,100}\}(?:_(?=[\w$]))?/y;
const CLOSING: Record<string, string> = { $$: "$$", "\\[": "\\]" };
const MOST_LINES = 100;

export function math(markdown: MarkdownIt): void {
  const { rules } = markdown.renderer;
  const code = (source: string, className: string): string =>
    `<code class="${className}">${markdown.utils.escapeHtml(visible(source.trim()))}</code>`;
  markdown.inline.ruler.before("escape", "math", inline);
  markdown.block.ruler.before("fence", "math", block, { alt: ["paragraph", "list"] });
  markdown.core.ruler.after("block", "math_fences", ({ tokens }) => {
    for (const token of tokens)
      if (token.type === "fence" && token.info.trim() === "math") token.type = "math_displayed";
  });
  rules.math = (tokens, index): string => code(tokens[index]?.content ?? "", "math");
  rules.math_displayed = (tokens, index): string => code(tokens[index]?.content ?? "", "math displayed");
}

function inline(state: StateInline, silent: boolean): boolean {
  if (!"$\\".includes(state.src.charAt(state.pos))) return false;
  VARIABLE.lastIndex = state.pos;
  const variable = VARIABLE.exec(state.src)?.[0];
  if (variable && VARIABLE.lastIndex <= state.posMax) {
    if (!silent) state.pending += variable;
    state.pos = VARIABLE.lastIndex;
    return true;
  }
  for (const pattern of [DISPLAYED, INLINE]) {
    pattern.lastIndex = state.pos;
    const source = pattern.exec(state.src)?.slice(1).join("");
    if (!source || pattern.lastIndex > state.posMax) continue;
    if (!silent) state.push(pattern === INLINE ? "math" : "math_displayed", "", 0).content = source;
    state.pos = pattern.lastIndex;
    return true;
  }
  return false;
}

/** Between marks on lines of their own, a line that begins with `-` or is a `=` makes no list or heading. */
function block(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const textOf = (line: number): string => state.src.slice(state.bMarks[line], state.eMarks[line]).trim();
  const opening = textOf(start);
  if (!Object.hasOwn(CLOSING, opening)) return false;
  const lines: string[] = [];
  for (let line = start + 1; line < Math.min(end, start + MOST_LINES) && textOf(line); line++) {
    if (textOf(line) !== CLOSING[opening]) lines.push(textOf(line));
    else if (silent) return true;
    else {
      state.line = line + 1;
      Object.assign(state.push("math_displayed", "", 0), { content: lines.join("\n"), map: [start, state.line] });
      return true;
    }
  }
  return false;
}
