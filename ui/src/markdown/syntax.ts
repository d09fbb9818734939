// Syntax colours as plain tokens, so that no HTML is involved. Loaded on first use.

import { common, createLowlight } from "lowlight";
import { MOST_HIGHLIGHTED_CHARACTERS } from "./limits";

export type Token = { text: string; className: string };

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

const lowlight = createLowlight(common);

/** `language` is a name or a file extension. */
export function tokenise(code: string, language: string): Token[] {
  return code.length > MOST_HIGHLIGHTED_CHARACTERS ? [{ text: code, className: "" }] : tokeniseWhole(code, language);
}

/** As `tokenise`, however long it takes. */
export function tokeniseWhole(code: string, language: string): Token[] {
  if (!lowlight.registered(language)) return [{ text: code, className: "" }];
  return lowlight.highlight(language, code).children.flatMap((node) => flatten(node, ""));
}

function flatten(node: Node, className: string): Token[] {
  if (node.type === "text") return [{ text: node.value, className }];
  if (node.type !== "element") return [];
  const own = [node.properties.className ?? []].flat().join(" ");
  return node.children.flatMap((child) => flatten(child, own));
}
