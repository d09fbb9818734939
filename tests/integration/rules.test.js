import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { start } from "../support/core.js";

const asks = async ({ ask, say, fs, out }) => {
  const command = fs.readFileSync(`${out}/command`, "utf8");
  say(await ask({ kind: "execute", rawInput: { command } }));
};
const rule = (effect, kind, pattern, project = null) => ({ rule: { effect, kind, pattern, project } });

test("a command rule allows that prefix and nothing that rides along, and a deny rule wins", async () => {
  const { box, core, thread } = await start({ turns: { go: asks } });
  const ask = (command) => box.write("../out/command", command) && thread.send("go");
  await ask("git status -s");
  const { rule: offered } = await thread.decide("allow_once");
  expect(offered).toMatchObject({ pattern: "git status", project: box.ws });
  await thread.ended();
  await core.call("rule_add", { rule: offered });

  await ask("git status --long");
  expect(await thread.reply()).toBe("y");
  expect((await thread.entries("tool")).at(-1).verdict).toMatchObject({ label: "Allowed by your rule “git status”" });
  for (const command of ["git status; rm x", "git status $(rm x)", "git status > x", "git statusx"]) {
    await ask(command);
    await thread.decide("reject_once");
    await thread.ended();
  }
  await core.call("rule_add", rule("deny", "command", "git"));
  await ask("git status");
  expect(await thread.reply()).toBe("n");
  expect(await box.tiller(["run", "--approve", "all", "go"])).toMatchObject({
    stdout: "n\n",
    stderr: expect.stringContaining("Denied by your rule “git”"),
  });
  await core.call("rule_remove", rule("deny", "command", "git"));
  expect(await core.call("rules_list")).toEqual([offered]);
});

test("a project's rule does not hold in another", async () => {
  const { box, core, thread } = await start({ turns: { go: asks } });
  await core.call("rule_add", rule("allow", "command", "ls", box.out));
  box.write("../out/command", "ls");
  await thread.send("go");
  expect((await thread.decision()).subject).toBe("command");
});

const files = async ({ read, write, ws, out, say }) => {
  const answers = [await write(`${ws}/src/a`, "x"), await write(`${ws}/src/KEY.pem`, "x"), await read(`${ws}/.env`)];
  say(answers.map(({ error }) => (error ? "no" : "yes")).join());
  await write(`${out}/src/a`, "x");
};

test.each(["approve", "direct"])(
  "path rules hold with the policy %s, and allow nothing outside",
  async (writePolicy) => {
    const { box, core, thread } = await start({ turns: { go: files }, settings: { writePolicy } });
    box.write(".env", "secret");
    for (const each of [
      rule("allow", "edit", "**/src/**"),
      rule("deny", "edit", "*key.pem"),
      rule("deny", "read", ".env"),
    ]) {
      await core.call("rule_add", each);
    }
    await thread.send("go");
    expect((await thread.decision()).outside).toBe(true);
    expect(await thread.texts("agent")).toEqual(["yes,no,no"]);
    expect([box.read("src/a"), box.read("src/KEY.pem")]).toEqual(["x", null]);
  },
);

test("a rule that could not work is refused with an example", async () => {
  const { core } = await start();
  await expect(core.call("rule_add", rule("allow", "command", "a; b"))).rejects.toThrow("git status");
  await expect(core.call("rule_add", rule("deny", "edit", "  "))).rejects.toThrow("src/**");
});

const asksEach = async ({ ask, say, lines }) => {
  const questions = lines.map((command, n) => ask({ toolCallId: `t${n}`, kind: "execute", rawInput: { command } }));
  say((await Promise.all(questions)).join(""));
};

/** The answers to `lines` where nothing but these rules, and `approve`, can allow one. */
async function judged(rules, lines, approve = "none") {
  const { box, core } = await start({ turns: { go: asksEach }, values: { lines } });
  box.write(".env", "secret").write("keys/a.pem", "secret").write("README.md", "").write("sub/a", "");
  for (const each of rules) await core.call("rule_add", each);
  return (await box.tiller(["run", "--model", "acp:mock", "--approve", approve, "go"])).stdout.trim();
}

test("a deny rule holds behind an allowed runner", async () => {
  const rules = [rule("allow", "command", "uv run"), rule("deny", "command", "git push")];
  expect(await judged(rules, ["uv run pytest", "uv run git push"])).toBe("yn");
});

test.each(["none", "all"])("a denied file is not read by naming it in a command, under --approve %s", async (how) => {
  const rules = [rule("allow", "command", "cat"), rule("deny", "read", ".env"), rule("deny", "read", "keys/**")];
  const lines = [
    "cat README.md *nv *.md",
    "cat ./.env",
    "cat .e*",
    "cd sub && cat ../.env",
    "cat < .env",
    "cat */*.pem",
  ];
  expect(await judged(rules, [...lines, "cat keys"], how)).toBe("ynnnnnn");
});

test("an allow rule covers harmless tails and folders of the project, and a star means any arguments", async () => {
  const rules = [rule("allow", "command", "npm test"), rule("allow", "command", "mkdir *")];
  const lines = ["npm test 2>&1 | tail -20", "cd sub && npm test", "mkdir -p a", "cd .. && npm test", "npm test > x"];
  expect(await judged(rules, lines)).toBe("yyynn");
});

test("a question says why a rule fell short, and offers a deny rule", async () => {
  const { box, core, thread } = await start({ turns: { go: asksEach }, values: { lines: ["git push > log"] } });
  await core.call("rule_add", rule("allow", "command", "git push"));
  await thread.send("go");
  expect(await thread.decision()).toMatchObject({
    why: expect.stringContaining("“git push” does not cover"),
    denyRule: rule("deny", "command", "git push", box.ws).rule,
  });
});

test("a new rule settles the waiting questions that it covers, and leaves the others", async () => {
  const lines = ["npm test a", "git push", "npm test b", "make"];
  const { core, thread } = await start({ turns: { go: asksEach }, values: { lines } });
  await thread.send("go");
  const [first, , , last] = await thread.until((state) => state.decisions.length === 4 && state.decisions);
  await core.call("rule_add", rule("allow", "command", "npm test"));
  await core.call("rule_add", rule("deny", "command", "git push"));
  expect((await thread.state()).decisions).toEqual([last]);
  await thread.call("agent_decide", { decisionId: first.id, answer: { optionId: "y" } });
  await expect(thread.call("agent_decide", { decisionId: first.id, answer: {} })).rejects.toThrow("A rule has");
  await thread.decide("allow_always");
  expect(await thread.reply()).toBe("ynya");
});

test("an absolute path works within the rule's project, and is otherwise refused with the reason", async () => {
  const { box, core } = await start();
  await core.call("rule_add", rule("deny", "read", box.path("keys/**"), box.ws));
  expect(await core.call("rules_list")).toEqual([rule("deny", "read", "/keys/**", box.ws).rule]);
  await expect(core.call("rule_add", rule("deny", "read", box.path(".env")))).rejects.toThrow("“/.env”");
  await expect(core.call("rule_add", rule("deny", "read", "/etc/passwd", box.ws))).rejects.toThrow("always ask");
});

test("a stored allow rule that matched nothing stays off until it is confirmed", async () => {
  const { box, core, thread } = await start({ turns: { go: asksEach }, values: { lines: ["mkdir a"] } });
  const old = rule("allow", "command", "mkdir *");
  execFileSync("sqlite3", [
    join(box.data, "tiller.db"),
    `INSERT INTO rules VALUES (NULL, '${JSON.stringify(old.rule)}')`,
  ]);
  expect(await core.call("rules_list")).toEqual([{ ...old.rule, off: expect.any(String), confirmable: true }]);
  await thread.send("go");
  await thread.decision();
  await core.call("rule_add", old);
  expect(await thread.reply()).toBe("y");
  expect(await core.call("rules_list")).toEqual([{ ...old.rule, pattern: "mkdir" }]);
});
