// What GitHub's flavour adds to CommonMark, beyond the parser's own tables and strikethrough.
// Each becomes a class on a tag that the sanitiser allows anyway.

import type { MarkdownIt, StateCore, StateInline } from "markdown-it";

const TASK = /^\[([ xX])\][ \t]+/;
const ALERT = /^\[!(note|tip|important|warning|caution)\][ \t]*(?:\n|$)/i;
const LINE_BREAK = /<br ?\/?>/iy;

export function github(markdown: MarkdownIt): void {
  markdown.core.ruler.after("block", "tasks_and_alerts", markTasksAndAlerts);
  markdown.inline.ruler.before("html_inline", "line_break", lineBreak);
}

function markTasksAndAlerts({ tokens }: StateCore): void {
  for (const [index, inline] of tokens.entries()) {
    const container = tokens[index - 2];
    if (inline.type !== "inline" || tokens[index - 1]?.type !== "paragraph_open") continue;
    const task = container?.type === "list_item_open" && TASK.exec(inline.content);
    const alert = container?.type === "blockquote_open" && ALERT.exec(inline.content);
    if (task) container.attrSet("class", task[1] === " " ? "task" : "task done");
    if (alert) container.attrSet("class", `alert ${alert[1]?.toLowerCase()}`);
    inline.content = inline.content.slice((task || alert || [""])[0].length);
  }
}

/** The one tag that is not shown as text: a table's cell has no other way to break a line. */
function lineBreak(state: StateInline, silent: boolean): boolean {
  LINE_BREAK.lastIndex = state.pos;
  if (!LINE_BREAK.test(state.src) || LINE_BREAK.lastIndex > state.posMax) return false;
  if (!silent) state.push("hardbreak", "br", 0);
  state.pos = LINE_BREAK.lastIndex;
  return true;
}
