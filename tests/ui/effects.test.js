// @vitest-environment node
// React calls whatever an effect returns. The DOM's types say `void` of methods that in some engines return a promise,
// as `scrollIntoView` does in Chromium, so the type checker cannot be left to see this.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseSync, Visitor } from "vite";
import { expect, test } from "vitest";

const SOURCE = join(import.meta.dirname, "../../ui/src");
const ELEMENT_METHOD = /^(scroll.*|focus|blur|click|select|show.*|close|play|animate)$/;

/** The elements' methods whose results an effect in this text returns. */
function returnedMethods(file, text) {
  const methods = [];
  new Visitor({
    CallExpression({ callee, arguments: [effect] }) {
      if (!/^use(Layout)?Effect$/.test(callee.name) || !effect.body) return;
      const statements = effect.body.type === "BlockStatement" ? effect.body.body : [{ argument: effect.body }];
      methods.push(...statements.flatMap((each) => calledBy(each.argument ?? each.consequent?.argument)));
    },
  }).visit(parseSync(file, text).program);
  return methods.filter((name) => ELEMENT_METHOD.test(name)).map((name) => `${file}: ${name}`);
}

function calledBy(node) {
  if (!node) return [];
  if (node.type === "CallExpression") return [node.callee.property?.name ?? node.callee.name];
  return [node.expression, node.right, node.consequent, node.alternate].flatMap(calledBy);
}

test("no effect returns what an element's method does", () => {
  const sample = "useEffect(() => a && b?.scrollIntoView()); useEffect(() => void b.focus());";
  expect(returnedMethods("sample.ts", sample)).toEqual(["sample.ts: scrollIntoView"]);
  const files = readdirSync(SOURCE, { recursive: true }).filter((path) => /\.tsx?$/.test(path));
  expect(files.flatMap((file) => returnedMethods(file, readFileSync(join(SOURCE, file), "utf8")))).toEqual([]);
});
