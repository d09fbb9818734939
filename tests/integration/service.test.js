// The service's own life: starting, ending, and making way.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ASKING, detach, RUN } from "../support/asking.js";
import { Core, start } from "../support/core.js";
import { binary, Sandbox } from "../support/sandbox.js";

const STATUS = ["service", "status"];
const services = (box) => box.processes().filter(({ command }) => command.includes("__service"));

test("twenty clients that start at once get one service, which ends by itself", async () => {
  const box = new Sandbox();
  expect([await box.json(STATUS), services(box)]).toEqual([{ running: false }, []]);
  const cores = Array.from({ length: 20 }, () => new Core(box));
  const pids = await Promise.all(cores.map(async (core) => (await core.call("service_status")).pid));
  expect(new Set(pids).size).toBe(1);
  expect(await box.json(STATUS)).toMatchObject({ running: true, pid: pids[0] });
  await Promise.all(cores.map((core) => core.disconnect()));
  // Asking does not keep it going.
  await expect.poll(() => box.json(STATUS), { interval: 300 }).toEqual({ running: false });
  await expect.poll(() => box.processes()).toEqual([]);
});

test("only the user can open its socket, under a home of any length, and it holds none of its starter's files", async () => {
  const box = new Sandbox();
  box.data = box.env.TILLER_HOME = join(box.home, "long".repeat(50), "path".repeat(50));
  const within = ["sh", "-c", `exec "$@" 9>${box.out}/lock`, "sh"];
  expect(await box.mock().tiller([...RUN, "hello"], { within })).toMatchObject({ stdout: "You said: hello\n" });
  const core = new Core(box);
  const { pid } = await core.call("service_status");
  expect(await box.json(STATUS)).toMatchObject({ pid });
  expect(fs.statSync(join(box.data, "locks", "service.sock")).mode & 0o777).toBe(0o600);
  expect(execFileSync("ls", ["-l", `/proc/${pid}/fd`, `/proc/${pid}/cwd`], { encoding: "utf8" })).not.toMatch(
    /out\/lock|project/,
  );
});

test("the command line and the service load none of the webview's libraries", () => {
  const libraries = (name) => execFileSync("ldd", [binary(name)], { encoding: "utf8" });
  expect(libraries("tiller")).not.toMatch(/webkit|gtk|glib|dbus|X11/i);
  expect(libraries("tiller-window")).toMatch(/webkit/);
});

test("a turn outlasts its client, and a stop interrupts it and leaves nothing", async () => {
  const { box, core, thread } = await start(ASKING);
  await thread.send("wait");
  await expect.poll(() => thread.texts("agent")).toEqual(["first "]);
  await core.disconnect();
  expect(await box.json(["threads"])).toMatchObject([{ activity: "working" }]);
  const other = new Core(box);
  await other.call("service_status");
  expect((await box.tiller(["service", "stop"])).status).toBe(0);
  expect([box.service(), box.children()]).toEqual([undefined, []]);
  expect([(await other.process.ended)[0], other.stderr]).toEqual([1, expect.stringContaining("service has ended")]);
  expect(fs.existsSync(join(box.data, "tiller.db-wal"))).toBe(false);
  expect((await box.json(["show", thread.id])).at(-1).text).toContain("interrupted");
});

test("a newer client says that an older service is at work, and replaces it once no turn runs", async () => {
  const box = new Sandbox().mock(ASKING);
  const program = join(box.out, "tiller");
  fs.copyFileSync(binary("tiller"), program);
  const id = await detach(box, "wait");
  const older = box.service().pid;
  expect(await box.tiller(["threads"], { program })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("working"),
    stderr: expect.stringContaining("older Tiller"),
  });
  expect(box.service().pid).toBe(older);
  box.signal("go");
  await expect.poll(() => services(box)).toMatchObject([{ command: `${program} __service ` }]);
  // An older client takes nothing back.
  const { pid } = box.service();
  expect((await box.json(["show", id])).at(-1).text).toBe("first second");
  expect(box.service().pid).toBe(pid);

  fs.copyFileSync(binary("tiller"), `${program}.new`);
  fs.renameSync(`${program}.new`, program);
  expect(await box.tiller(["threads"], { program })).toMatchObject({ status: 0, stderr: "" });
  expect((await box.json(STATUS)).pid).not.toBe(pid);
});

test("the API answers all that came before the end of stdin, and names what is wrong with a line", async () => {
  const box = new Sandbox();
  const input =
    '\ufeff{"id":"a","command":"threads_list"}\r\n\nnonsense\n{"id":2,"command":"fly"}\n{"id":3}\n{"id":4,"command":"rules_list"}';
  const { status, stdout } = await box.tiller(["api", "--stdio"], { input });
  const answers = Object.fromEntries(
    stdout
      .trim()
      .split("\n")
      .map(JSON.parse)
      .map(({ id, ...rest }) => [id, rest]),
  );
  const usage = (words) => ({ error: { code: "usage", message: expect.stringContaining(words) } });
  expect([status, answers]).toEqual([
    0,
    {
      a: { result: [] },
      null: usage("JSON object"),
      2: usage("no command called fly"),
      3: usage("command"),
      4: { result: [] },
    },
  ]);
});

test("alone, a new command's name still opens the folder of that name", async () => {
  const box = new Sandbox().write("web/index.html", "");
  expect((await box.tiller(["web"])).stderr).toContain("no display");
  expect(await box.tiller(["api"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--stdio") });
});
