// @vitest-environment node
// The folders of ui/src depend one way. Type-only and dynamic imports count as any other does.

import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { parseSync, Visitor } from "vite";
import { expect, test } from "vitest";

/** Lowest first. A folder may import only from the rows before its own, so no folders can form a circle. */
const LAYERS = [
  ["backend"],
  // Controls and shared state.
  ["controls", "preferences", "styles", "thread"],
  ["picture", "workspace"],
  // Features.
  ["attention", "connection", "folders", "log", "markdown", "remote", "search", "signin", "terminal"],
  ["branch", "check", "diff", "settings", "shell"],
  ["toolcall"],
  ["changes", "composer", "decision", "welcome", "worktree"],
  ["commit", "files", "palette", "review", "threadmenu", "transcript"],
  ["panel", "race", "sidebar"],
  ["workbench"],
  // These only compose.
  ["app"],
  ["main.ts"],
];

const SOURCE = join(import.meta.dirname, "../../ui/src");
const paths = readdirSync(SOURCE, { recursive: true }).map((path) => path.replaceAll(sep, "/"));
const scripts = paths.filter((path) => /\.[jt]sx?$/.test(path));
const imports = scripts.flatMap((file) =>
  specifiersIn(file, readFileSync(join(SOURCE, file), "utf8")).map((specifier) => ({ file, specifier })),
);

function specifiersIn(file, text) {
  const { program, errors } = parseSync(file, text);
  if (errors.length > 0) throw new Error(`${file}: ${errors[0].message}`);
  const specifiers = [];
  const note = ({ source }) => {
    if (!source) return;
    if (typeof source.value !== "string") throw new Error(`${file} imports a computed path, which cannot be checked.`);
    specifiers.push(source.value);
  };
  new Visitor({
    ImportDeclaration: note,
    ImportExpression: note,
    TSImportType: note,
    ExportAllDeclaration: note,
    ExportNamedDeclaration: note,
  }).visit(program);
  return specifiers;
}

/** The imported path, counted from ui/src. Undefined for a package, and for a file elsewhere such as the app's icon. */
function targetOf({ file, specifier }) {
  if (!specifier.startsWith(".")) return undefined;
  const path = posix.join(posix.dirname(file), specifier);
  if (path.startsWith("../")) return undefined;
  return scripts.find((script) => script.replace(/(\/index)?\.[jt]sx?$/, "") === path) ?? path;
}

const folderOf = (path) => path.split("/")[0];
const layerOf = (path) => LAYERS.findIndex((folders) => folders.includes(folderOf(path)));
const links = imports.map((each) => ({ from: each.file, to: targetOf(each) })).filter(({ to }) => to);

test("every form of import is seen", () => {
  const text = `
    import "a";
    import type { B } from "b";
    export * from "c";
    export type { D } from "d";
    export const e = () => import("e");
    type F = typeof import("f");`;
  expect(specifiersIn("sample.ts", text)).toEqual([..."abcdef"]);
});

test("every folder has exactly one layer", () => {
  const folders = readdirSync(SOURCE).filter((name) => !name.startsWith("."));
  expect(folders.toSorted()).toEqual(LAYERS.flat().toSorted());
});

test("a folder imports only from lower layers", () => {
  const wrong = links.filter(({ from, to }) => folderOf(from) !== folderOf(to) && layerOf(to) >= layerOf(from));
  expect(wrong).toEqual([]);
});

test("no files import each other in a circle", () => {
  const circles = [];
  const visited = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(" → "));
    if (visited.has(file)) return;
    visited.add(file);
    for (const { to } of links.filter(({ from }) => from === file)) visit(to, [...trail, file]);
  };
  for (const file of scripts) visit(file, []);
  expect(circles).toEqual([]);
});

test("only backend talks to Tauri", () => {
  const users = imports.filter(({ specifier }) => specifier.startsWith("@tauri-apps/"));
  expect([...new Set(users.map(({ file }) => folderOf(file)))]).toEqual(["backend"]);
});
