// The licences of all that is built into Tiller: its crates, its npm packages and their fonts.

import { execSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "./run.mjs";

/** @typedef {{ name: string, version: string, license?: string, folder: string, source?: string, authors?: string[] }} Library */

const NOTICE_FILE = /^(licen[cs]e|copying|copyright|notice|unlicense|ofl)/i;

/**
 * @param {string} command
 * @returns {string}
 */
function output(command) {
  return execSync(command, { cwd: ROOT, encoding: "utf8", maxBuffer: 1 << 28 });
}

/** @returns {Library[]} */
function crates() {
  const host = output("rustc --print host-tuple").trim();
  const linked = new Set(output("cargo tree --locked --edges normal --prefix none").match(/^\S+ v\S+/gm));
  /** @type {{ packages: (Library & { manifest_path: string, repository?: string, source: string | null })[] }} */
  const { packages } = JSON.parse(output(`cargo metadata --locked --format-version 1 --filter-platform ${host}`));
  return packages
    .filter(({ name, version, source }) => source !== null && linked.has(`${name} v${version}`))
    .map((each) => ({ ...each, folder: dirname(each.manifest_path), source: each.repository }));
}

/** @returns {Library[]} */
function npmPackages() {
  /** @type {(Library & { path: string, location: string, homepage?: string })[]} */
  const packages = JSON.parse(output("npm query .prod"));
  return packages
    .filter(({ location }) => location)
    .map((each) => ({ ...each, folder: each.path, source: each.homepage }));
}

/**
 * Some crates build a C library that lies in a folder of theirs, with a licence of its own.
 * @param {string} folder
 * @param {number} depth
 * @returns {string[]}
 */
function noticesIn(folder, depth) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return depth > 0 && entry.name !== "node_modules" ? noticesIn(path, depth - 1) : [];
    return NOTICE_FILE.test(entry.name) && !/\.(rs|[cm]?[jt]s|map)$/.test(entry.name)
      ? [readFileSync(path, "utf8").trim()]
      : [];
  });
}

/**
 * Each text stands once, below the libraries that it is for.
 * @returns {string}
 */
export function notices() {
  /** @type {Map<string, string[]>} */
  const byText = new Map();
  for (const { name, version, license, folder, source, authors } of [...crates(), ...npmPackages()]) {
    const texts = noticesIn(folder, 1);
    const holders = texts.length === 0 && authors?.length ? `by ${authors.join(" and ")}` : "";
    const line = [`${name} ${version}`, holders, license, source].filter(Boolean).join(", ");
    for (const text of new Set(
      texts.length > 0 ? texts : ["These ship no text of their own. The licences that they name are in this file."],
    )) {
      byText.set(text, [...(byText.get(text) ?? []), line]);
    }
  }
  const sections = [...byText].map(([text, libraries]) => `${libraries.join("\n")}\n\n${text}\n`);
  return ["Tiller includes the libraries and fonts below.\n", ...sections].join(`\n${"=".repeat(80)}\n\n`);
}
