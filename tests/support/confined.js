// A thread in the sandbox, whose agent tries a shell line itself and in Tiller's terminal, or has Tiller read and write.

import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, linkSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Core } from "./core.js";
import { commitFiles, configureGit } from "./git.js";
import { binary, ROOT, Sandbox } from "./sandbox.js";

const ORDINARY = 4711;
const IS_ROOT = process.getuid() === 0;

/** Root is the real one where the tests run as root, and otherwise that of a user namespace. */
export const USERS = ["root", "an ordinary user"];

const prompt = async ({ params, say, childProcess, run, read, write }) => {
  const [how, ...words] = JSON.parse(params.prompt.findLast(({ type }) => type === "text").text);
  const outcome = ({ result, error }) => ({ ok: !error, text: result?.content ?? error?.message ?? "" });
  const ways = {
    itself: (line) => {
      const { status, stdout, stderr } = childProcess.spawnSync("sh", ["-ec", line], { encoding: "utf8" });
      return { ok: status === 0, text: stdout + stderr };
    },
    terminal: async (line, more) => {
      const { exitStatus, output, error } = await run("sh", { args: ["-ec", line], ...more });
      return { ok: exitStatus?.exitCode === 0, text: output?.replaceAll("\r", "") ?? error.message };
    },
    read: async (path) => outcome(await read(path)),
    write: async (path, text) => outcome(await write(path, text)),
  };
  say(JSON.stringify(await ways[how](...words)));
  return { stopReason: "end_turn" };
};

/** The checkout and Node may lie in root's home, so another user gets copies of what runs. */
function asUser(box, user) {
  const within = user === "root" ? (IS_ROOT ? [] : ["unshare", "--map-root-user"]) : [];
  if (user === "root" || !IS_ROOT) return { within, program: binary("tiller") };
  const place = (from, name) => {
    const to = box.path(`../bin/${name}`);
    mkdirSync(dirname(to), { recursive: true });
    try {
      linkSync(from, to);
    } catch {
      copyFileSync(from, to); // It is on another disk.
    }
    return to;
  };
  const [mock] = box.agents;
  box.agent({
    ...mock,
    command: place(process.execPath, "node"),
    args: [place(`${ROOT}/tests/mock/agent.mjs`, "agent.mjs"), mock.args[1]],
  });
  box.env.PATH = `${box.path("../bin")}:${box.env.PATH}`;
  const program = place(binary("tiller"), "tiller");
  chmodSync(box.root, 0o755);
  execFileSync("chown", ["-hR", `${ORDINARY}:${ORDINARY}`, box.home, box.ws, box.out]);
  return { within: ["setpriv", `--reuid=${ORDINARY}`, `--regid=${ORDINARY}`, "--clear-groups"], program };
}

/** `prepare` makes the user's files. */
export async function confined({ user = "root", prepare, files = { "a.txt": "old\n" }, settings, on = true } = {}) {
  const box = new Sandbox().mock({ methods: { "session/prompt": prompt }, settings, log: "/dev/null" });
  configureGit(box);
  box.env.PATH = `${dirname(process.execPath)}:${box.env.PATH}`;
  if (files) commitFiles(box, files);
  await prepare?.(box);
  const core = new Core(box, [], asUser(box, user));
  const thread = await core.newThread();
  if (on) await thread.call("thread_set_sandbox", { on });
  const attempt = async (...words) => JSON.parse(await thread.say(JSON.stringify(words)));
  /** Whether the line succeeds in the agent's own shell, and in Tiller's terminal. */
  const succeeds = async (line) => [(await attempt("itself", line)).ok, (await attempt("terminal", line)).ok];
  return { box, core, thread, attempt, succeeds };
}
