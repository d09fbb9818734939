// A thread whose agent announces each command, asks, and runs it in its own shell, as released agents do.

import * as fs from "node:fs";
import { join, relative } from "node:path";
import { start } from "./core.js";
import { configureGit } from "./git.js";

const commands = async ({ tool, ask, childProcess, fs, out }) => {
  const { cwd, lines, isNamed } = JSON.parse(fs.readFileSync(`${out}/commands.json`, "utf8"));
  for (const line of lines) {
    const toolCallId = String(process.hrtime.bigint());
    const call = { toolCallId, kind: "execute", rawInput: { command: isNamed ? line : "./script" } };
    tool({ ...call, status: "pending" });
    await ask(call);
    childProcess.spawnSync("sh", ["-c", line], { cwd });
    tool({ toolCallId, sessionUpdate: "tool_call_update", status: "completed" });
  }
};

/** Every file and link below `folder`, but for `.git`, with its content or target. */
export function filesIn(folder) {
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => !entry.isDirectory()).map((entry) => join(entry.parentPath, entry.name));
  const read = (path) =>
    fs.lstatSync(path).isSymbolicLink() ? fs.readlinkSync(path) : fs.readFileSync(path, "latin1");
  const pairs = paths.map((path) => [relative(folder, path), read(path)]);
  return Object.fromEntries(pairs.filter(([path]) => !path.split("/").includes(".git")));
}

export async function undoing(turns) {
  const { box, core, thread } = await start({ turns: { commands, ...turns } });
  configureGit(box);
  return { box, core, thread, ...commandsOf(box, thread) };
}

export function commandsOf(box, thread) {
  async function turn(lines, isNamed) {
    const { cwd } = (await thread.open()).state.summary;
    box.write("../out/commands.json", JSON.stringify({ cwd, lines, isNamed }));
    await thread.send("commands");
    for (const _ of lines) await thread.decide("allow_once");
    await thread.ended();
  }
  const list = (scope = { type: "since", entryId: 0 }) => thread.call("changes_list", { scope });
  return {
    /** One turn, with a tool call for each line. */
    run: (...lines) => turn(lines, true),
    /** The same, where the calls do not say what they run. */
    script: (...lines) => turn(lines, false),
    undo: () => box.tiller(["undo", thread.id]),
    list,
    listed: async () => (await list()).map((file) => file.path),
    remarks: async () => (await thread.entries("changes")).flatMap((entry) => entry.remarks ?? []),
    /** Takes back all of the last `restore` entry. */
    async undoRestore() {
      const scope = { type: "entry", entryId: (await thread.entries("restore")).at(-1).id };
      return thread.call("changes_revert", { scope, files: await list(scope) });
    },
  };
}
