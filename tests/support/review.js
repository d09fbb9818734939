// A thread whose agent changes files through its own shell.

import { start } from "./core.js";

export const LINES = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n";
const WHOLE = { type: "since", entryId: 0 };

/** The turn "shell" runs the file `command` beside the project. */
export const shell = ({ tool, update, childProcess, ws, out }) => {
  tool({ kind: "execute", title: "sh", status: "in_progress" });
  childProcess.execFileSync("sh", [`${out}/command`], { cwd: ws });
  update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
};

export async function reviewing(turns) {
  const { box, core, thread } = await start({ turns: { shell, ...turns } });
  return {
    box,
    core,
    thread,
    shell: (command) => box.write("../out/command", command) && thread.turn("shell"),
    list: (scope = WHOLE) => thread.call("changes_list", { scope }),
    revert: (files, scope = WHOLE) => thread.call("changes_revert", { scope, files }),
    async changedLines(file) {
      const { sections } = (await thread.call("changes_compare", { scope: WHOLE, file })).diff;
      const side = (sign, lines = []) => lines.map((line) => sign + line.spans.join(""));
      return sections.flatMap((section) => [...side("-", section.removed), ...side("+", section.added)]);
    },
  };
}
