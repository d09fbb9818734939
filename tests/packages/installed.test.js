// Each way to install Tiller, tried outside the checkout.

import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Tab } from "../support/browser.js";
import { Core } from "../support/core.js";
import { ROOT, Sandbox } from "../support/sandbox.js";
import { Window } from "../support/window.js";

const BUNDLES = join(ROOT, "target", "release", "bundle");
const printed = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });

function only(folder, ending) {
  const names = readdirSync(folder).filter((name) => name.endsWith(ending));
  expect(names).toHaveLength(1);
  return join(folder, names[0]);
}

/** Each puts Tiller into a folder, and returns the program's path. */
const INSTALLERS = {
  deb(folder) {
    printed("dpkg-deb", "--extract", only(join(BUNDLES, "deb"), ".deb"), folder);
    return join(folder, "usr/bin/tiller");
  },
  cargo(folder) {
    cpSync(join(ROOT, ".cache/installed/bin"), folder, { recursive: true });
    return join(folder, "tiller");
  },
  archive(folder) {
    printed("tar", "-xf", only(BUNDLES, ".tar.gz"), "-C", folder, "--strip-components=1");
    return join(folder, "tiller");
  },
};

function installed(way) {
  const box = new Sandbox().mock();
  return { box, program: INSTALLERS[way](box.out) };
}

test.each(["deb", "cargo", "archive"])("%s: a turn runs, and a browser goes on with it", async (way) => {
  const { box, program } = installed(way);
  expect((await box.tiller(["run", "--model", "acp:mock", "hello"], { program })).stdout).toBe("You said: hello\n");
  const core = new Core(box, [], { program });
  await core.open((await core.call("threads_list"))[0].id);
  const tab = await Tab.open(core);
  await tab.turn("again");
  await tab.shows("[data-kind=agent]", /You said: hello.*You said: again/s);
  expect(box.service().command).toBe(`${program} __service `);
});

test.each(["deb", "cargo"])("%s: the window runs a turn", async (way) => {
  const { box, program } = installed(way);
  const window = await Window.launch(box, [box.ws], undefined, program);
  await window.alive();
  await window.pick("acp:mock");
  await window.turn("hello");
  await window.shows("[data-kind=agent]", "You said: hello");
});

test("the archive needs no webview, and says what to use instead of the window", async () => {
  const { box, program } = installed("archive");
  expect(printed("ldd", program)).not.toMatch(/gtk|webkit|X11/);
  expect((await box.tiller(["."], { program, env: { DISPLAY: ":9" } })).stderr).toContain("tiller web on");
});

test.each([
  ["deb", "usr/lib/Tiller", "usr/share/bash-completion/completions/tiller"],
  ["archive", ".", "completions/tiller.bash"],
])("%s: it has the notices and completions", (way, notices, completions) => {
  const { box } = installed(way);
  const text = box.read(join(box.out, notices, "THIRD-PARTY-NOTICES.txt"));
  for (const name of [
    "SIL OPEN FONT LICENSE",
    "@fontsource-variable/inter ",
    "katex ",
    "react ",
    "tauri ",
    "aws-lc-sys ",
  ])
    expect(text).toContain(name);
  const complete = 'source "$0"; COMP_WORDS=(tiller doc) COMP_CWORD=1; _tiller tiller doc tiller; echo $COMPREPLY';
  expect(printed("bash", "-c", complete, join(box.out, completions))).toBe("doctor\n");
});
