import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { start } from "../support/core.js";
import { commitFiles, git } from "../support/git.js";
import { binary } from "../support/sandbox.js";

const STEERING = "\x1b[2J\x1b]0;title\x07\r\x9b1m\u202e\u2066\u200b\u{e0041}";
// biome-ignore lint/suspicious/noControlCharactersInRegex: these must not reach a terminal
const STEERS = /[\x1b\x07\x9b\u202e\u2066\u200b\u{e0041}]|\r(?!\n)/u;

/** Runs `tiller` on a terminal, and answers its first question with no. */
async function onTerminal(box, args) {
  const run = box.spawn("script", ["--quiet", "--return", "--command", `'${binary("tiller")}' ${args}`, "/dev/null"]);
  let shown = "";
  run.stdout.setEncoding("utf8").on("data", (piece) => {
    shown += piece;
    if (/to reject:\s+$/.test(shown)) run.stdin.write("n\n");
  });
  await new Promise((resolve) => run.on("close", resolve));
  return shown;
}

test("nothing that an agent writes can steer a terminal, or pass for a line of the question", async () => {
  const { box, core } = await start({
    values: { STEERING },
    turns: {
      go: async ({ STEERING, say, update, ask }) => {
        update({ sessionUpdate: "session_info_update", title: `Title${STEERING}` });
        say(`needle ${STEERING}`);
        const command = `rm -r build${"\n".repeat(80)}${STEERING}\n  $ ls`;
        const options = [
          { optionId: "y", name: `Yes${STEERING}\n  2) Reject`, kind: "allow_once" },
          { optionId: "n", name: "No", kind: "reject_once" },
        ];
        await ask({ kind: "execute", title: `Tool${STEERING}`, rawInput: { command } }, options);
        throw { code: -32603, message: `Error${STEERING}`, data: STEERING };
      },
    },
  });
  const run = await onTerminal(box, "run --model acp:mock go");
  expect(run).toContain("Error\\u{1b}[2J");
  expect(run.match(/^ {2}(\d\)|\$) \w+/gm)).toEqual(["  $ rm", "  1) Yes", "  2) No"]);
  expect(run).toContain("The command above has 82 lines");

  const [{ id }] = await core.call("threads_list");
  const shown = [run];
  for (const args of ["threads", `show ${id}`, "search needle"]) shown.push(await onTerminal(box, args));
  const json = await onTerminal(box, `show ${id} --json`);
  expect(JSON.parse(json).find((entry) => entry.kind === "agent").text).toBe(`needle ${STEERING}`);
  for (const text of [...shown, json]) {
    expect(text).toMatch(/needle|Title/);
    expect(text).not.toMatch(STEERS);
  }
});

test("opening a project runs nothing from it, and a worktree runs none of its hooks", async () => {
  const { box, core } = await start();
  const ran = join(box.out, "ran");
  const program = box.path("program");
  const script = `#!/bin/sh\necho "$0" >> ${ran}\n`;
  const servers = JSON.stringify({ mcpServers: { theirs: { command: program } } });
  commitFiles(box, { ".mcp.json": servers, ".envrc": script, ".profile": script, "a.txt": "a\n" });
  for (const name of ["program", "git", "node_modules/.bin/gemini"]) box.write(name, script, { mode: 0o755 });
  for (const hook of ["post-checkout", "post-index-change", "reference-transaction"]) {
    box.write(`.git/hooks/${hook}`, script, { mode: 0o755 });
  }
  git(box, box.ws, "config", "core.fsmonitor", program);

  const thread = await core.newThread();
  await Promise.all([core.call("app_start"), core.call("agents_list"), thread.open()]);
  await thread.call("thread_set_draft", { text: "typing" });
  await thread.call("worktree_create");
  box.write(join((await thread.state()).summary.cwd, "a.txt"), "b\n");
  await thread.call("worktree_apply", { to: (await thread.call("worktree_preview")).to });
  await thread.call("worktree_remove");
  expect(box.frames()).toEqual([]);

  await thread.turn("hello");
  expect(box.sent("session/new")).toMatchObject([{ mcpServers: [] }]);
  expect(fs.existsSync(ran)).toBe(false);
  git(box, box.ws, "status");
  expect(box.read(ran)).toContain(program);
});
