// Each command has its own caller's environment and confinement, whoever started the service.

import { once } from "node:events";
import { readlinkSync } from "node:fs";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { listen } from "../remote/network.js";
import { ASKING, detach, RUN } from "../support/asking.js";
import { Core, start } from "../support/core.js";
import { binary, Sandbox } from "../support/sandbox.js";

const OFFLINE = ["unshare", "--map-root-user", "--net"];
const turns = {
  who: async ({ say, run }) => {
    const { output } = await run("sh", { args: ["-c", 'echo "$WHO $FIRST"'] });
    say(`${process.env.WHO} ${process.env.FIRST}, ${output?.trim()}`);
  },
  where: async ({ say, run, fs }) => {
    const { output } = await run("readlink", {
      args: ["/proc/self/ns/net"],
      env: [{ name: "TILLER_ADOPTER", value: "" }],
    });
    say(`${fs.readlinkSync("/proc/self/ns/net")} ${output.trim()}`);
  },
  linger: ({ say, never, childProcess, fs, out }) => {
    const { pid } = childProcess.spawn("sleep", ["9999"], { detached: true, stdio: "ignore" });
    fs.writeFileSync(`${out}/pid`, String(pid));
    say("here");
    setInterval(() => {}, 1000);
    return never();
  },
  alive: ({ say, fs, out }) => say(String(fs.existsSync(`/proc/${fs.readFileSync(`${out}/pid`)}`))),
};

test("an agent and its commands have their caller's variables, and none of the first client's", async () => {
  const { box, thread } = await start({ turns }, { WHO: "window", FIRST: "first" });
  delete box.env.FIRST;
  await thread.turn("hello");
  const run = (WHO, ...args) =>
    box.tiller(["run", "--thread", thread.id, "--approve", "all", ...args, "who"], { env: { WHO } });
  expect((await run("run")).stdout).toBe("run undefined, run\n");
  await run("detached", "--detach");
  await expect.poll(async () => (await thread.texts("agent")).at(-1)).toBe("detached undefined, detached");
  await thread.ended();
  await thread.send("who");
  await thread.decide("allow_once");
  expect(await thread.reply()).toBe("window first, window first");
});

test("a built-in agent goes through its own caller's proxy", async () => {
  const box = new Sandbox();
  const asked = [];
  const proxy = async (name) => {
    const server = createServer(({ url }, response) => asked.push(`${name} ${url}`) && response.writeHead(400).end());
    box.stops.push(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${await listen(server)}`;
  };
  Object.assign(box.env, { LMSTUDIO_BASE_URL: "http://models.invalid", HTTP_PROXY: await proxy("first") });
  await new Core(box).call("service_status");
  delete box.env.HTTP_PROXY;
  await box.tiller(["run", "--model", "lmstudio:any", "hi"], { env: { http_proxy: await proxy("own") } });
  expect(new Set(asked.map((line) => line.split("/").slice(0, 3).join("/")))).toEqual(
    new Set(["own http://models.invalid"]),
  );
});

test("a run in another namespace has its agent and commands there, and cannot detach", async () => {
  const { box, thread } = await start({ turns });
  const { pid } = box.service();
  const { stdout } = await box.tiller([...RUN, "--approve", "all", "where"], { within: OFFLINE });
  const [agent, command] = stdout.trim().split(" ");
  expect(agent).toMatch(/^net:/);
  expect([command, agent === readlinkSync("/proc/self/ns/net")]).toEqual([agent, false]);
  expect((await box.tiller(["run", "--model", "demo", "hello"], { within: OFFLINE })).status).toBe(0);
  expect(await box.tiller([...RUN, "--detach", "where"], { within: OFFLINE })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("outside this container"),
  });
  expect([box.service().pid, await thread.say("hi")]).toEqual([pid, "You said: hi"]);
});

test("an unused service in another namespace makes way", async () => {
  const box = new Sandbox().mock();
  await box.tiller(["threads"], { within: OFFLINE });
  await detach(box, "hello");
  expect(readlinkSync(`/proc/${box.service().pid}/ns/net`)).toBe(readlinkSync("/proc/self/ns/net"));
});

test.each([[[]], [OFFLINE]])("a killed run's agent ends, and the next run waits for that (%j)", async (within) => {
  const { box, thread } = await start({ turns, ignoresEnd: true });
  const killed = box.spawn(within[0] ?? "env", [
    ...within.slice(1),
    binary("tiller"),
    "run",
    "--thread",
    thread.id,
    "linger",
  ]);
  await once(killed.stdout, "data");
  killed.kill("SIGKILL");
  expect(await box.tiller(["run", "--thread", thread.id, "alive"])).toMatchObject({ status: 0, stdout: "false\n" });
  expect(await thread.texts("notice")).toContainEqual(expect.stringContaining("interrupted"));
  await expect.poll(() => box.children()).toEqual([]);
});

test("what an agent starts can read, but cannot answer, make a rule, trust or pair", async () => {
  const meddle = async ({ ask, say, childProcess, tiller, ws, out, signal, fs }) => {
    const answered = ask({ kind: "execute", title: "make" });
    const call = (...args) => childProcess.spawnSync(tiller, args, { encoding: "utf8" });
    const [{ id }] = JSON.parse(call("threads", "--json").stdout);
    let questions = [];
    while (questions.length === 0) questions = JSON.parse(call("questions", id, "--json").stdout);
    const answer = ["answer", id, "allow", "--question", questions[0].id];
    const rule = { effect: "allow", kind: "command", pattern: "make", project: null };
    const input = JSON.stringify({ id: 1, command: "rule_add", args: { rule } });
    // This one is left by its parent.
    childProcess.spawn("setsid", [
      "--fork",
      "sh",
      "-c",
      `sleep 0.2; "$@" 2>${out}/said; mv ${out}/said ${out}/daemon`,
      "sh",
      tiller,
      ...answer,
    ]);
    await signal("daemon");
    const refusals = [
      ...[answer, ["trust", ws], ["web", "on"], ["run", "--approve", "all", "hi"]].map((args) => call(...args).stderr),
      childProcess.spawnSync(tiller, ["api", "--stdio"], { input, encoding: "utf8" }).stdout,
      fs.readFileSync(`${out}/daemon`, "utf8"),
    ];
    say(JSON.stringify([refusals, call("run", "run").stdout]));
    await answered;
  };
  const { box, core, thread } = await start({
    turns: { ...ASKING.turns, meddle },
    values: { tiller: binary("tiller") },
  });
  box.write(".tiller/project.json", '{"setup": "true"}');
  await thread.send("meddle");
  await expect.poll(() => thread.texts("agent")).toHaveLength(1);
  const [refusals, nested] = JSON.parse((await thread.texts("agent"))[0]);
  expect(refusals).toEqual(Array(6).fill(expect.stringMatching(/started by an agent|an agent started/)));
  expect([nested, (await thread.state()).decisions.length]).toEqual(["n\n", 1]);
  expect([await core.call("rules_list"), (await core.call("web_status")).url]).toEqual([[], null]);
});

test("an agent that dies beside another start of itself gets a second try", async () => {
  const initialize = async ({ fs, out, byDefault, signal }) => {
    if (!fs.existsSync(`${out}/ready`)) {
      if (fs.existsSync(`${out}/migrating`)) fs.writeFileSync(`${out}/collided`, "") ?? process.exit(1);
      fs.writeFileSync(`${out}/migrating`, "");
      await signal("collided");
      fs.writeFileSync(`${out}/ready`, "");
    }
    return byDefault();
  };
  const { box, thread } = await start({ methods: { initialize } });
  const prepared = thread.call("agent_prepare");
  await expect.poll(() => box.read("../out/migrating")).toBe("");
  expect(await thread.say("hi")).toBe("You said: hi");
  await prepared;
});
