import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { id, openOnMock } from "../support/browser.js";
import { ROOT } from "../support/sandbox.js";

const NOTES = join(ROOT, "tests/remote/notes-server.mjs");
const server = (name, more = "") => id("mcp-server", `[data-server=${name}] ${more}`);
const button = (name) => `role=button[name="${name}"]`;

async function openSettings(tab, page) {
  await tab.press("Control+,");
  await tab.click(id("settings-tab", `[data-page=${page}]`));
}

test("an MCP server is added, tested, edited, turned off and removed", async () => {
  const { box, tab } = await openOnMock();
  const stored = () => JSON.parse(box.read(join(box.data, "mcp.json"))).mcpServers;
  await openSettings(tab, "mcp");
  await tab.shows(id("mcp-user"), "None yet");
  await tab.click(id("add-server"));
  await tab.type("[name=name]", "notes");
  await tab.type("[name=command]", `nod ${NOTES}`);
  await tab.click("[data-action=test]");
  await tab.shows(id("test-outcome"), "Its command was not found");
  expect(stored()).toEqual({ notes: { command: "nod", args: [NOTES] } });
  await tab.page.fill("[name=command]", process.execPath);
  await tab.lacks(id("test-outcome"));
  await tab.click("[data-action=test]");
  await tab.shows(id("test-outcome"), /has 3 tools.*echo/s);
  await tab.screenshot("settings-mcp-form");
  await tab.click(button("Done"));
  await tab.hasFocus(server("notes", ".settings-item"));

  await tab.click(server("notes", "[role=switch]"));
  await tab.shows(server("notes"), "Off");
  expect(stored().notes.disabled).toBe(true);
  await tab.click(button("More for notes"));
  await tab.click("[role=menuitem].danger");
  await tab.click(button("Remove"));
  await tab.lacks(server("notes"));
});

test("MCP servers are pasted, and each row says only what is known of it", async () => {
  const { tab, thread } = await openOnMock();
  const mcpServers = {
    notes: { command: process.execPath, args: [NOTES], autoApprove: [] },
    missing: { command: "not-here" },
    docs: { url: "http://127.0.0.1:9/mcp" },
  };
  await openSettings(tab, "mcp");
  await tab.click(id("paste-servers"));
  await tab.page.keyboard.insertText('```json\n{"mcpServers": ');
  await tab.press("Control+Enter");
  await tab.shows(".failure-banner", "line 2");
  await tab.screenshot("settings-mcp-paste");
  await tab.page.keyboard.insertText(`${JSON.stringify(mcpServers)}}\n\`\`\``);
  await tab.press("Control+Enter");
  await tab.shows(server("missing"), /Cannot start.*was not found/s);
  await tab.shows(server("notes"), "ignores its “autoApprove”");
  expect((await tab.texts(id("mcp-server"))).join()).not.toMatch(/Ready|Forwarded/);

  await thread.say("hi");
  await tab.press("Escape");
  await openSettings(tab, "mcp");
  await tab.shows(server("notes"), "Forwarded to mock");
  await tab.shows(server("docs"), "Skipped for mock. The agent takes no HTTP servers.");
  await tab.click(server("notes", id("test-server")));
  await tab.shows(server("notes"), "has 3 tools");
  await tab.screenshot("settings-mcp");
});

test("Settings works while the thread's folder is missing, and in the smallest window no heading is cut", async () => {
  const { box, tab } = await openOnMock();
  rmSync(box.ws, { recursive: true });
  box.write(join(box.data, "settings.json"), JSON.stringify({ agents: box.agents, registryUrl: "http://127.0.0.1:9" }));
  await tab.page.setViewportSize({ width: 700, height: 480 });
  await openSettings(tab, "agents");
  await tab.appears(id("agent-row", "[data-agent=mock]"));
  await tab.screenshot("settings-small");
  for (const page of ["agents", "registry", "models", "mcp", "rules", "general"]) {
    await tab.click(id("settings-tab", `[data-page=${page}]`));
    await tab.appears(id("settings-tab", `[data-page=${page}][aria-selected=true]`));
    const cut = await tab.run(() =>
      [...document.querySelectorAll(".settings-header, .settings-header h3")].map(
        (it) => it.scrollWidth > it.clientWidth,
      ),
    );
    expect(cut, page).toEqual([false, false]);
  }
});

test("a new agent's id avoids those that are taken, and a thread shows that its agent is gone", async () => {
  const { tab } = await openOnMock();
  await openSettings(tab, "agents");
  await tab.click(id("agent-row", "[data-agent=mock] [role=switch]"));
  await tab.shows(id("model-picker"), "mock (unavailable)");
  await tab.click(id("add-agent"));
  for (const title of ["Demo", "Claude", "Mock"]) {
    await tab.page.fill("[name=title]", title);
    expect(await tab.value("[name=id]")).toBe(`${title.toLowerCase()}-2`);
  }
});

test("the composer has the switch that takes back “Allow all edits”", async () => {
  const { tab } = await openOnMock({ turns: { write: ({ write, ws }) => write(`${ws}/${Math.random()}`, "text") } });
  await tab.send("write");
  await tab.answerable();
  await tab.decide("allow_always");
  await tab.idle();
  await tab.shows(id("edit-approval"), "Edits go through");
  await tab.screenshot("all-edits-allowed");
  await tab.click(id("ask-again"));
  await tab.lacks(id("ask-again"));
  await tab.hasFocus(id("composer"));
  await tab.send("write");
  await tab.answerable();
});
