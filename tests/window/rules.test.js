import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { id, Key, openOnMock } from "../support/window.js";

async function openRules(window) {
  await window.keys([Key.Ctrl, ","]);
  await window.click("button=Rules");
}

test("a rule is made from a question, decides the next, and is removed in Settings", async () => {
  const { window } = await openOnMock({
    turns: { go: async ({ ask, say }) => say(await ask({ kind: "execute", rawInput: { command: "cargo test -q" } })) },
  });
  await window.send("go");
  await window.click(id("make-rule"));
  await window.click("button=Add rule and allow");
  await window.idle();
  await window.turn("go");
  await window.shows("[data-kind=tool]", "Allowed by your rule “cargo test”");
  await openRules(window);
  await window.shows(id("rule"), /Allow.*cargo test.*in project/s);
  await window.screenshot("rules");
  await window.click("aria/Remove the rule cargo test");
  await window.lacks(id("rule"));
});

test("a question says why a rule fell short, and makes a deny rule that also answers a waiting one", async () => {
  const { window } = await openOnMock({
    turns: {
      go: async ({ ask, say }) => {
        const lines = ["git status", "git status > log", "git push", "git push -f"];
        const asked = lines.map((command) => ask({ toolCallId: command, kind: "execute", rawInput: { command } }));
        say((await Promise.all(asked)).join());
      },
    },
  });
  const stepTo = async (command) => {
    for (;;) {
      await window.answerable();
      if ((await window.texts(`${id("request")} ${id("command")}`))[0] === command) return;
      await window.click("aria/Next question");
    }
  };
  await window.send("go");
  await window.shows(id("decision"), "of 4");
  await stepTo("git status");
  await window.click(id("make-rule"));
  await window.click("button=Add rule and allow");
  await window.shows(id("decision"), "of 3");
  await stepTo("git status > log");
  await window.shows(id("why"), "“git status” does not cover");
  await window.screenshot("question-why");
  await window.decide("reject_once");
  await window.shows(id("decision"), "of 2");
  await stepTo("git push");
  await window.click(id("make-deny-rule"));
  await window.screenshot("deny-rule");
  await window.click("button=Add rule and reject");
  await window.shows("[data-kind=agent]", "y,n,n,n");
  await window.shows("[data-kind=tool]", /git push -f.*Denied by your rule “git push”/s);
  await window.lacks(`[role=dialog], ${id("toast")}`);
});

test("a question names a protected path, and a command's card keeps its folder and variables", async () => {
  const { box, window } = await openOnMock({
    turns: {
      go: async ({ write, run, ws }) => {
        await write(`${ws}/.git/hooks/pre-commit`, "make\n");
        await run("printenv", { args: ["STAGE"], cwd: `${ws}/app`, env: [{ name: "STAGE", value: "live" }] });
      },
    },
  });
  box.write("app/a", "");
  await window.send("go");
  await window.shows(id("protected"), ".git");
  expect(await window.texts(id("make-rule"))).toEqual([]);
  await window.screenshot("question-protected");
  await window.decide("reject_once");
  await window.shows(id("decision"), /project\/app.*STAGE=live printenv STAGE/s);
  await window.answerable();
  await window.screenshot("question-folder");
  await window.decide("allow_once");
  await window.idle();
  await window.shows("[data-kind=tool]", /Run STAGE=live printenv STAGE\s+in app/);
  await window.click("button*=Run STAGE");
  await window.shows(id("folder"), /^\s*app$/);
});

test("Settings confirms a rule that is off, explains a refused pattern, and says whom a denied read binds", async () => {
  const { box, window } = await openOnMock();
  const stored = JSON.stringify({ effect: "allow", kind: "command", pattern: "mkdir *", project: null });
  execFileSync("sqlite3", [
    "-cmd",
    ".timeout 20000",
    join(box.data, "tiller.db"),
    `INSERT INTO rules VALUES (NULL, '${stored}')`,
  ]);
  await openRules(window);
  await window.shows(id("rule", "[data-off=true]"), /mkdir \*.*Off\./s);
  expect(await window.texts(id("read-reach"))).toEqual([]);

  await window.run(() => {
    for (const [label, value] of Object.entries({ Effect: "deny", What: "read" })) {
      const select = document.querySelector(`select[aria-label=${label}]`);
      select.value = value;
      select.dispatchEvent(new Event("change", { bubbles: true }));
    }
  });
  await window.shows(id("read-reach"), /Holds.*mock\s+Not known/s);
  await window.type("aria/Pattern", box.path(".env"));
  await window.keys(Key.Enter);
  await window.shows("[role=dialog] .failure-banner", "“/.env”");
  expect(await window.value("aria/Pattern")).toBe(box.path(".env"));
  await window.screenshot("rules-off");

  await window.click("button=Turn on");
  await window.shows(id("rule", ":not([data-off])"), /mkdir\s+everywhere/);
  expect(await window.texts(id("rule"))).toHaveLength(1);
});

test("the composer stops saying that edits wait once the agent has edited unasked", async () => {
  const { window } = await openOnMock({
    name: "qwen-code",
    turns: {
      edit: ({ tool, update, fs, ws }) => {
        tool({ kind: "edit", status: "in_progress", locations: [{ path: `${ws}/a` }] });
        fs.writeFileSync(`${ws}/a`, "x\n");
        update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
      },
    },
  });
  await window.turn("hello");
  await window.shows(id("edit-approval"), "Edits wait for you");
  await window.turn("edit");
  await window.shows(id("edit-approval", "[title*=asking]"), "Has edited unasked");
  await window.screenshot("edited-unasked");
});
