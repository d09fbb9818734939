// A project with a check, and mock agents that solve its task each in their own way.

import { commitFiles, configureGit } from "./git.js";
import { Sandbox } from "./sandbox.js";

const SOURCE = "one\ntwo\nthree\nfour\nfive\n";

/** What each does is in its `values`. Its folder is the one that it was started in. */
const TURNS = {
  solve: async ({ fs, say, answer, hangs, asks, ask, never, fails, cancelled, ignoresCancel }) => {
    if (fails) throw { message: "Out of quota" };
    fs.writeFileSync("answer.txt", `${answer}\n`);
    fs.writeFileSync("list.txt", `ONE\ntwo\nthree\nfour\n${answer}\n`);
    fs.writeFileSync("same.txt", "alike\n");
    if (asks) say(`Told: ${await ask({ title: "Deploy", kind: "execute", rawInput: { command: "deploy" } })}. `);
    say(`It is **${answer}**.`);
    if (hangs) return ignoresCancel ? never() : cancelled();
  },
  again: ({ fs, say }) => {
    fs.writeFileSync("answer.txt", "42\n");
    say("Now it is 42.");
  },
};

const WAYS = {
  right: { answer: 42 },
  wrong: { answer: 41 },
  failing: { fails: true },
  hanging: { answer: 40, hangs: true },
  deaf: { answer: 40, hangs: true, ignoresCancel: true },
  asking: { answer: 42, asks: true },
};

export async function racing({ project = { check: "grep -x 42 answer.txt" }, isTrusted = true } = {}) {
  const box = new Sandbox();
  for (const [id, values] of Object.entries(WAYS)) box.mock({ id, turns: TURNS, values });
  configureGit(box);
  commitFiles(box, { "list.txt": SOURCE, ".gitignore": "ready\n", ".tiller/project.json": JSON.stringify(project) });
  if (isTrusted) await box.tiller(["trust", box.ws]);
  return box;
}

export const modelFlags = (...ids) => ids.flatMap((id) => ["--model", `acp:${id}`]);
