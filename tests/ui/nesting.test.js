import { expect, test } from "vitest";
import { renderBlocks } from "../../ui/src/markdown/render.ts";

test.each([
  ["quotes", (depth) => `${"> ".repeat(depth)}core`],
  ["lists", (depth) => `${"- ".repeat(depth)}core`],
  ["links", (depth) => `${"[".repeat(depth)}core${"](a)".repeat(depth)}`],
  ["emphasis", (depth) => `${"*a **".repeat(depth)}core${"** a*".repeat(depth)}`],
])("%s nested to any depth keep their text", (_, nest) => {
  for (const depth of [19, 20, 21, 38, 39, 40, 41, 3000]) {
    expect(renderBlocks([nest(depth)]).textContent, String(depth)).toContain("core");
  }
});
