import * as fs from "node:fs";
import { expect, test } from "vitest";
import { committing } from "../support/committing.js";
import { commandsOf } from "../support/undo.js";
import { inWorktree } from "../support/worktree.js";

const MINE = "function mine() {\n  return writtenByAPerson;\n}\n";
const ADD = "printf 'function added() {\\n  return writtenByTheAgent;\\n}\\n' >> a";

/** For each line its turn, or a dot. */
const turns = async (box, file = "a") => (await box.json(["blame", file])).map(({ turn }) => turn ?? ".").join("");

test("a line leads to its thread, prompt and turn, and a person's lines to none", async () => {
  const { box, core, thread, run, here } = await committing({ a: MINE });
  await run(ADD);
  const other = await core.newThread();
  await other.turn("hello");
  await commandsOf(box, other).run("sed -i s/added/renamed/ a");
  const lines = await box.json(["blame", "a"]);
  expect(lines.map(({ line, threadId }) => [line, threadId])).toEqual(
    [null, null, null, other.id, thread.id, thread.id].map((id, at) => [at + 1, id]),
  );
  expect(lines[3]).toMatchObject({ turn: 2, prompt: "commands", entryId: (await other.entries("user"))[1].id });
  expect((await box.tiller(["blame", "a"])).stdout).toContain(`${other.id.slice(0, 8)} #2  4  function renamed() {\n`);

  here("sed -i 's/ByTheAgent/ByMe/; 1i // mine' a");
  expect(await turns(box)).toBe("....2.1");
  box.write("a", "if (other) {\n}\n");
  expect(await turns(box)).toBe("..");
  expect(await box.tiller(["blame", "absent"])).toMatchObject({ status: 2, stderr: expect.stringContaining("absent") });
});

test("it follows a block that is moved, other line ends and a rename, and credits no copy", async () => {
  const { box, run, here } = await committing({ a: `${MINE}more();\nand(more);\n` });
  await run(ADD);
  here("tail -3 a > b; cat a >> b; mv b a");
  expect(await turns(box)).toBe("........111");
  here("head -8 a > b; mv b a");
  expect(await turns(box)).toBe("111.....");
  box.write("a", `\ufeff${box.read("a").replaceAll("\n", "\r\n")}`);
  here("git mv a moved");
  expect(await turns(box, "moved")).toBe("111.....");
});

test("what the agent only moves stays the person's, and so does what they save during a turn", async () => {
  const idle = ({ tool, fs, ws }) =>
    tool({ kind: "read", status: "completed" }) ?? fs.appendFileSync(`${ws}/c`, "saved();\n");
  const { box, run, thread } = await committing(
    { a: MINE, b: MINE.replaceAll("mine", "other").replace("Person", "Friend") },
    { idle },
  );
  await run("mv a c; (echo 'first();'; cat b) >> c; rm b");
  await thread.turn("idle");
  expect(await turns(box, "c")).toBe("...1....");
});

test("it outlasts the checkpoints, and covers turns from before it existed", async () => {
  const { box, run, thread, here } = await committing({ a: MINE });
  await run(ADD);
  await thread.core.quit();
  here(`sqlite3 ${box.data}/tiller.db 'DELETE FROM authorship; DELETE FROM noted_steps'`);
  expect(await turns(box)).toBe("...111");
  await box.stopService();
  fs.rmSync(`${box.data}/checkpoints`, { recursive: true });
  here("sed -i '1i // mine' a");
  expect(await turns(box)).toBe("....111");
});

test("lines from a worktree are known in the project once they are there", async () => {
  const { box, run, apply, thread, cwd } = await inWorktree({ a: MINE });
  await run(ADD);
  expect([await turns(box), await turns(box, `${cwd}/a`)]).toEqual(["...", "...111"]);
  await apply();
  await thread.call("worktree_remove");
  expect(await turns(box)).toBe("...111");
});

test("a person's line that git brings back is not the agent's, and what the agent commits itself is", async () => {
  const { box, run, here } = await committing({ a: MINE });
  here("GIT_COMMITTER_DATE=2020-01-01T00:00 git commit -q --amend --no-edit; sed -i 2d a");
  await run("git checkout a");
  expect(await turns(box)).toBe("...");
  await run(`${ADD}; git commit -qam added`);
  expect(await turns(box)).toBe("...222");
});
