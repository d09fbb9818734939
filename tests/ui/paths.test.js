import { expect, test } from "vitest";
import { locationOf } from "../../ui/src/markdown/paths.ts";
import { renderBlocks } from "../../ui/src/markdown/render.ts";

const locations = (text) =>
  [...renderBlocks([text]).querySelectorAll("a")].map((a) => locationOf(a.getAttribute("href")));

test.each([
  ["`src/main.rs`", { path: "src/main.rs" }],
  ["`main.rs:12:4`", { path: "main.rs", line: 12 }],
  ["`app/[id]/page.tsx:3-9`", { path: "app/[id]/page.tsx", line: 3 }],
  ["`C:\\code\\a.cs:7`", { path: "C:\\code\\a.cs", line: 7 }],
  ["[a](a.rs:5)", { path: "a.rs", line: 5 }],
  ["[`x/a.rs`](/abs/my%20dir/a.rs#L8-L9)", { path: "/abs/my dir/a.rs", line: 8 }],
  ["[a](file:///abs/a.rs)", { path: "/abs/a.rs" }],
])("%s names a file", (text, file) => expect(locations(text)).toEqual([file]));

test("other code is no link, and a web link is no file", () => {
  expect(locations("`console.log` `a / b` `1.5` `npm test` `res.json` `https://a.test/b.js`")).toEqual([]);
  expect(locations("[a](https://a.test/b.js:12) [b](mailto:a@b.test)")).toEqual([undefined, undefined]);
});
