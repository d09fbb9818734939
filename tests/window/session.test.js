import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { PNG } from "../support/png.js";
import { id, Key, openOnMock } from "../support/window.js";

test("a plan ticks along, and a command is live, in colour, and takes typing", async () => {
  const { window } = await openOnMock({
    turns: {
      go: async ({ update, run, say }) => {
        const plan = (...statuses) =>
          update({
            sessionUpdate: "plan",
            entries: ["Run the release script", "Report"].map((content, at) => ({
              content,
              priority: "high",
              status: statuses[at],
            })),
          });
        plan("in_progress", "pending");
        const { output } = await run(
          "printf '10%%\\r\\033[32m✓ built\\033[0m in 2s\\nVersion? '; read v; echo released $v",
        );
        plan("completed", "completed");
        say(output.trim().split("\n").at(-1));
      },
    },
  });
  await window.send("go");
  await window.shows(id("decision"), "Wants to run a command");
  await window.decide("allow_once");
  await window.shows(id("screen"), /^✓ built in 2s\nVersion\?$/);
  await window.shows(".ansi-green", "✓ built");
  await window.shows(".plan [data-status=in_progress]", "Run the release script");
  await window.screenshot("terminal");
  await window.type(id("terminal-input"), "1.2");
  await window.keys(Key.Enter);
  await window.shows("[data-kind=agent]", "released 1.2");
  expect(await window.texts(".plan [data-status=completed]")).toHaveLength(2);
  await window.lacks(id("terminal-input"));
});

test("commands and files complete, a mode is set, an image is pasted, and Up recalls", async () => {
  const availableModes = ["ask", "plan"].map((id) => ({ id, name: id.toUpperCase() }));
  const { box, window } = await openOnMock({
    capabilities: { promptCapabilities: { image: true } },
    session: { modes: { currentModeId: "ask", availableModes } },
    turns: {
      hi: ({ update, say }) => {
        const availableCommands = ["init", "review", "resume"].map((name) => ({ name, description: `About ${name}` }));
        update({ sessionUpdate: "available_commands_update", availableCommands });
        say("Hello");
      },
    },
  });
  box.write("src/cart/total.js", "");
  await window.turn("hi");
  await window.click(id("option-mode"));
  await window.click("[data-value=plan]");
  await window.shows(id("option-mode"), "PLAN");
  expect(box.sent("session/set_mode")).toMatchObject([{ modeId: "plan" }]);

  await window.type(id("composer"), "/re");
  await window.shows("#suggestions", /^\/review.*\/resume[^/]*$/s);
  await window.screenshot("commands");
  await window.keys([Key.ArrowDown, Key.Enter]);
  await window.keys([..."@ctot"]);
  await window.shows("#suggestions", "total.js");
  await window.keys(Key.Tab);
  expect(await window.value(id("composer"))).toBe("/resume @src/cart/total.js ");

  box.write("../out/shot.png", Buffer.from(PNG, "base64"));
  const copy = ["-selection", "clipboard", "-t", "image/png", "-quiet", box.path("../out/shot.png")];
  box.spawn("xclip", copy, { env: process.env, stdio: "ignore" });
  await expect
    .poll(() => String(execFileSync("xclip", ["-selection", "clipboard", "-o", "-t", "TARGETS"])))
    .toContain("image/png");
  await window.keys([Key.Ctrl, "v"]);
  await window.appears(".draft-images img[src]");
  await window.screenshot("attachment");
  await window.keys(Key.Enter);
  await window.appears(".prompt img[src]");
  await expect
    .poll(() => box.sent("session/prompt")[1]?.prompt.map(({ type }) => type))
    .toEqual(["text", "resource_link", "image"]);

  await window.idle();
  await window.keys(Key.ArrowUp);
  await expect.poll(() => window.value(id("composer"))).toContain("/resume");
  await window.keys(Key.ArrowUp);
  await expect.poll(() => window.value(id("composer"))).toBe("hi");
});

test("Shift+Tab steps through the modes between turns, and the palette sets one at any time", async () => {
  const availableModes = ["ask", "plan", "auto"].map((id) => ({ id, name: id.toUpperCase() }));
  const { box, window } = await openOnMock({
    session: { modes: { currentModeId: "ask", availableModes } },
    turns: { wait: ({ cancelled }) => cancelled() },
  });
  await window.turn("hi");
  await window.keys([Key.Shift, Key.Tab]);
  await window.shows(id("option-mode"), "PLAN");
  expect(await window.run(() => document.activeElement.id)).toBe("composer");

  await window.send("wait");
  await window.appears(id("stop"));
  await window.keys([Key.Shift, Key.Tab]);
  await window.keys([Key.Ctrl, "k"]);
  await window.type("[role=combobox]", "mode: ask");
  await window.keys(Key.Enter);
  await window.shows(id("option-mode"), "ASK");
  expect(box.sent("session/set_mode").map(({ modeId }) => modeId)).toEqual(["plan", "ask"]);
});

test("the first prompt can be in another mode, and new threads start in one that may not ask only if told to", async () => {
  const availableModes = ["ask", "auto"].map((id) => ({ id, name: id.toUpperCase() }));
  const { box, window } = await openOnMock({ session: { modes: { currentModeId: "ask", availableModes } } });
  await window.click(id("option-mode"));
  await window.click("[data-value=auto]");
  await window.shows(id("option-mode"), "AUTO");
  await window.turn("hi");
  expect(box.sent("session/set_mode").at(-1)).toMatchObject({ modeId: "auto" });

  await window.click(id("option-mode"));
  await window.appears(id("remember-option"));
  await window.screenshot("remember-mode");
  await window.click(id("remember-option"));
  await window.lacks("[role=menu]");
  await window.keys([Key.Ctrl, "n"]);
  await window.lacks("[data-kind=user]");
  await window.shows(id("option-mode"), "AUTO");
});

test("a demand for sign-in is met in an embedded terminal, and the message then goes", async () => {
  const { window } = await openOnMock({
    authMethods: [
      { id: "key", name: "Use an API key", description: "Reads MOCK_API_KEY" },
      { id: "cli", name: "Log in", type: "terminal", args: ["--login"] },
    ],
    methods: {
      "session/new": ({ fs, out, byDefault }) =>
        fs.existsSync(`${out}/token`) ? byDefault() : Promise.reject({ code: -32000, message: "Sign in" }),
    },
  });
  await window.turn("hello");
  await window.appears("[data-method=cli]");
  await window.screenshot("sign-in");
  await window.click("[data-method=cli]");
  await window.shows(id("sign-in-terminal"), "Code:");
  await window.keys([..."42"]);
  await window.shows(id("sign-in-terminal"), "Code:42");
  await window.screenshot("sign-in-terminal");
  await window.keys(Key.Enter);
  await window.shows("[data-kind=agent]", "You said: hello");
  await window.lacks(id("sign-in"));
  await window.appears(id("composer", ":focus"));
});

test("a conversation is imported, a form is filled in, and a used-up quota offers another agent", async () => {
  const { box, window } = await openOnMock({
    capabilities: { loadSession: true, sessionCapabilities: { list: {}, resume: {} } },
    methods: {
      "session/list": ({ params: { cwd } }) => ({
        sessions: [{ sessionId: "s", cwd, title: "Fix the flaky test", updatedAt: "2026-01-05T10:00:00Z" }],
      }),
      "session/load": ({ say }) => say("From before"),
    },
    turns: {
      ask: async ({ request, say }) => {
        const properties = {
          region: { type: "string", title: "Region", enum: ["Europe", "Asia"] },
          copies: { type: "integer", title: "Copies", default: 2 },
        };
        const requestedSchema = { type: "object", properties, required: ["region"] };
        const { result } = await request("elicitation/create", {
          mode: "form",
          message: "Where should it run?",
          requestedSchema,
        });
        say(Object.values(result.content).join(" × "));
      },
      more: () => Promise.reject({ message: "Your quota is used up" }),
    },
  });
  await window.click(id("import"));
  await window.shows("[role=dialog]", "Fix the flaky test");
  await window.screenshot("import");
  await window.click(".sessions button");
  await window.shows("[data-kind=agent]", "From before");

  await window.send("ask");
  await window.click(".agent-form [type=submit]");
  await window.shows(id("decision"), "“Region” needs an answer");
  await window.click("[value=Asia]");
  await window.screenshot("form");
  await window.click(".agent-form [type=submit]");
  await window.shows("[data-kind=agent]", "Asia × 2");

  await window.idle();
  box.mock({ id: "spare" });
  await window.turn("more");
  await window.click(id("hand-over"));
  await window.click('[role=menuitem][data-model="acp:spare"]');
  await window.shows("[data-kind=agent]", /You said: more\s+spare/);
});
