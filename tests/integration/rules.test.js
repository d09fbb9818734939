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
