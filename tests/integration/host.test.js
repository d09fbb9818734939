import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { reachOverSsh } from "../remote/sshd.js";
import { ASKING, RUN } from "../support/asking.js";
import { commitFiles } from "../support/git.js";
import { Sandbox } from "../support/sandbox.js";

async function twoMachines() {
  const far = new Sandbox().mock({ turns: { ...ASKING.turns, key: ({ say }) => say(String(process.env.MY_KEY)) } });
  const near = new Sandbox();
  const wire = await reachOverSsh(near, far);
  const there = (args, options) => near.tiller(["--host", "desk", ...args], options);
  return { far, near, wire, there };
}

test("a turn, review, undo and a worktree work on another machine's project, with none of this one's variables", async () => {
  const { far, near, there } = await twoMachines();
  commitFiles(far, { "a.txt": "old\n" });
  expect(JSON.parse((await there(["service", "status", "--json"])).stdout)).toEqual({ running: false });
  expect(await there([...RUN, "--cwd", "../project", "edit"])).toMatchObject({ status: 0, stdout: "Left it.\n" });
  expect(await there(["run", "--cwd", far.ws, "--continue", "--approve", "edits", "edit"])).toMatchObject({
    stdout: "Wrote it.\n",
  });
  const [{ id }] = JSON.parse((await there(["threads", "--json"])).stdout);
  expect((await there(["diff", id])).stdout).toMatch(/-old\n\+new/);
  expect([(await there(["undo", id])).status, far.read("a.txt")]).toEqual([0, "old\n"]);
  expect((await there([...RUN, "--cwd", far.ws, "--worktree", "key"], { env: { MY_KEY: "near" } })).stdout).toBe(
    "undefined\n",
  );
  expect((await far.json(["threads"]))[0].branch).toBeTruthy();
  expect(await there([...RUN, "--cwd", "absent", "hi"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("On desk"),
  });
  expect(existsSync(near.data)).toBe(false);
});

test("a dropped link reconnects, the turn goes on, and nothing is printed twice", async () => {
  const { far, wire, there } = await twoMachines();
  const whileRunning = async (_, seen) => {
    await expect.poll(() => seen.stdout).toBe("first ");
    wire.cut();
    far.signal("go");
    await expect.poll(() => far.json(["threads"])).toMatchObject([{ activity: "idle" }]);
    await expect.poll(() => wire.dials).toBeGreaterThan(1);
    wire.mend();
  };
  expect(await there([...RUN, "--cwd", far.ws, "wait"], { whileRunning })).toMatchObject({
    status: 0,
    stdout: "first second\n",
    stderr: expect.stringContaining("Connected again"),
  });
});

test("Ctrl-C reaches the turn over there, and a host that cannot be reached is explained", async () => {
  const { far, near, wire, there } = await twoMachines();
  const whileRunning = async (child, seen) => {
    await expect.poll(() => seen.stdout).toBe("first ");
    // As from a terminal, the signal goes to ssh too.
    process.kill(-child.pid, "SIGINT");
  };
  expect((await there([...RUN, "--cwd", far.ws, "wait"], { whileRunning, within: ["setsid"] })).status).toBe(130);
  expect(far.sent("session/cancel")).toHaveLength(1);
  wire.cut();
  expect(await there(["threads"])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/desk cannot be reached.*Connection/s),
  });
  expect((await near.tiller(["--host=-oProxyCommand=x", "threads"])).status).toBe(2);
});
