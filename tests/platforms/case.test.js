// The Unix code on a file system that ignores case and keeps it, as macOS's does.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";

const RUN = ["run", "--model", "acp:mock", "--approve", "edits"];
const filesOf = (box) => readdirSync(box.ws, { recursive: true }).sort();

/** The kernel must cache no name: it would take each spelling for a file of its own. */
function ignoringCase(box, ...more) {
  const flags = ["--daemon", "--vfs-case-insensitive", "--attr-timeout=0", ...more];
  const options = { env: { HOME: box.home, PATH: box.env.PATH }, stdio: "ignore" };
  execFileSync("rclone", ["mount", ...flags, box.out, box.ws], options);
  box.stops.push(async () => {
    await box.stopService();
    execFileSync("fusermount", ["-uz", box.ws]);
  });
  return box;
}

const writeAll = async ({ write, paths, ws, say }) => {
  let answers = "";
  for (const path of paths) answers += (await write(`${ws}/${path}`, "new\n")).error ? "n" : "y";
  say(answers);
};

async function undo(box) {
  const [{ id }] = await box.json(["threads"]);
  const { stdout: diff } = await box.tiller(["diff", id]);
  const { status, stderr } = await box.tiller(["undo", id]);
  expect(status, stderr).toBe(0);
  return diff.match(/(?<=^diff --git ).*/gm);
}

test("a write under another spelling is one change to the file that is there", async () => {
  const box = ignoringCase(new Sandbox()).mock({ turns: { writeAll }, values: { paths: ["SRC/readme.MD", "SRC/b"] } });
  box.write("src/README.md", "old\n");
  expect((await box.tiller([...RUN, "writeAll"])).stdout).toBe("yy\n");
  expect(filesOf(box)).toEqual(["src", "src/README.md", "src/b"]);
  expect(await undo(box)).toEqual(["a/src/README.md b/src/README.md", "a/src/b b/src/b"]);
  expect([filesOf(box), box.read("src/README.md")]).toEqual([["src", "src/README.md"], "old\n"]);
});

test.each([false, true])("an agent's own change of case is undone (in a repository: %s)", async (isRepository) => {
  const go = ({ fs, ws }) => {
    for (const [from, to] of [
      ["a.txt", "A.txt"],
      ["src", "Src"],
    ]) {
      fs.renameSync(`${ws}/${from}`, `${ws}/aside`);
      fs.renameSync(`${ws}/aside`, `${ws}/${to}`);
    }
    fs.writeFileSync(`${ws}/A.txt`, "2\n");
  };
  const box = ignoringCase(new Sandbox()).mock({ turns: { go } }).write("a.txt", "1\n").write("src/b", "1\n");
  if (isRepository) execFileSync("sh", ["-c", "git init -q && git add ."], { cwd: box.ws, env: box.env });
  await box.tiller([...RUN, "go"]);
  await undo(box);
  expect(filesOf(box).filter((path) => !path.startsWith(".git"))).toEqual(["a.txt", "src", "src/b"]);
  expect([box.read("a.txt"), box.read("src/b")]).toEqual(["1\n", "1\n"]);
});

test("protected paths and Tiller's own folder ask in every spelling", async () => {
  const paths = [".GIT/hooks/pre-commit", ".Tiller/project.json", ".MCP.JSON", ".huſky/pre-push", "OWN/new", "free"];
  // A database is written in place.
  const box = ignoringCase(new Sandbox(), "--vfs-cache-mode=writes");
  box.env.TILLER_HOME = box.mark = box.data = join(box.ws, "own");
  mkdirSync(join(box.ws, ".git", "hooks"), { recursive: true });
  box.mock({ turns: { writeAll }, values: { paths } });
  expect((await box.tiller([...RUN, "writeAll"])).stdout).toBe("nnnnny\n");
});

test("a file that the user has respelled since is left to them", async () => {
  const box = ignoringCase(new Sandbox()).mock({ turns: { go: ({ fs, ws }) => fs.rmSync(`${ws}/a.txt`) } });
  await box.write("a.txt", "old\n").tiller([...RUN, "go"]);
  box.write("A.txt", "mine\n");
  const { status, stderr } = await box.tiller(["undo", (await box.json(["threads"]))[0].id]);
  expect([status, box.read("A.txt")]).toEqual([1, "mine\n"]);
  expect(stderr).toContain("A.txt is in its place");
});
