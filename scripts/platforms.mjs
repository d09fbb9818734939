// Builds for Windows and checks for macOS, on Linux. The standard library is built from its source for both.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fromCondaForge } from "./conda.mjs";
import { ROOT, run } from "./run.mjs";

export const FOR_PLATFORMS = ["gcc-mingw-w64-x86-64", "wine", "wine64", "rclone", "fuse3", "orca", "at-spi2-core"];

const WINDOWS = "x86_64-pc-windows-gnu";
const MACOS = "aarch64-apple-darwin";
const TOOLS = join(ROOT, ".cache", "platforms");
const RUST = join(TOOLS, "rust");
const TARGET = join(ROOT, "target", "platforms");
const LIBRARIES = join(TOOLS, "libraries");

export const WINDOWS_BUILD = join(TARGET, WINDOWS, "debug");
export const WINDOWS_NODE = join(TOOLS, "node", "node.exe");
export const WINE = {
  WINEPREFIX: join(TOOLS, "wine"),
  WINEPATH: `${LIBRARIES};${WINDOWS_BUILD}`,
  WINEDEBUG: "-all",
  LANG: "C.UTF-8",
};

const CROSS = {
  ...WINE,
  PATH: [join(RUST, "bin"), process.env.PATH].join(delimiter),
  RUSTC: join(RUST, "bin", "rustc"),
  RUSTC_BOOTSTRAP: "1",
  CARGO_UNSTABLE_BUILD_STD: "std,panic_unwind",
  CARGO_TARGET_DIR: TARGET,
  CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER: "wine",
};

/**
 * @param {string} name
 * @param {() => void} install
 * @returns {void}
 */
function once(name, install) {
  const stamp = join(TOOLS, `${name}.installed`);
  if (existsSync(stamp)) return;
  install();
  writeFileSync(stamp, "");
}

/** @returns {void} */
export function installCrossTools() {
  mkdirSync(LIBRARIES, { recursive: true });
  once("rust", () => {
    fromCondaForge(RUST, ["rust=1.95", "rust-src=1.95"], "Cross-building needs Rust with its library's source.");
    // Every MinGW program links these two, which Cargo does not build with the rest.
    const library = join(RUST, "lib", "rustlib");
    mkdirSync(join(library, WINDOWS, "lib"), { recursive: true });
    for (const name of ["rsbegin", "rsend"]) {
      const source = join(library, "src", "rust", "library", "rtstartup", `${name}.rs`);
      run(
        ["rustc", "--target", WINDOWS, "--emit=obj", "-o", join(library, WINDOWS, "lib", `${name}.o`), source],
        CROSS,
      );
    }
  });
  once("node", () =>
    fromCondaForge(
      join(TOOLS, "node"),
      ["--platform", "win-64", "--no-deps", "nodejs=22"],
      "The mock needs Node.js for Windows.",
    ),
  );
  once("wine", () => {
    const source = join(ROOT, "tests", "platforms", "bcryptprimitives.c");
    run(["x86_64-w64-mingw32-gcc", "-shared", "-o", join(LIBRARIES, "bcryptprimitives.dll"), source, "-ladvapi32"]);
    run(["wine", "winecfg", "-v", "win10"], { ...WINE, WINEDLLOVERRIDES: "mscoree,mshtml=" });
  });
}

/**
 * @param {string[]} words
 * @returns {void}
 */
export function cargoForWindows([command = "", ...rest]) {
  run(["cargo", command, "--locked", "--target", WINDOWS, ...rest], CROSS);
}

/**
 * Nothing is linked, so the C of dependencies need not be compiled, which would take Apple's SDK.
 * @param {string[]} words
 * @returns {void}
 */
export function cargoForMacos([command = "", ...rest]) {
  const compiler = join(ROOT, "tests", "platforms", "no-compiler.sh");
  run(["cargo", command, "--locked", "--target", MACOS, ...rest], { ...CROSS, CC_aarch64_apple_darwin: compiler });
}
