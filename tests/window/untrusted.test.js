import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { id, Key, Window } from "../support/window.js";

async function everywhere({ markup, url, ws, say, update, tool, ask, request, signal }) {
  const disguised = `${markup} \u202etxt.exe\u{e0041}`;
  update({ sessionUpdate: "session_info_update", title: `Title ${markup}` });
  update({ sessionUpdate: "available_commands_update", availableCommands: [{ name: "go", description: markup }] });
  update({ sessionUpdate: "plan", entries: [{ content: markup, status: "pending", priority: "low" }] });
  say(
    `${markup}\n\n![a](${url}/a.png) [b](javascript:window.ran=1) [c](${url}/"onclick="window.ran=1) [d](tauri://localhost/x)`,
  );
  say(`\n\n\`${disguised}\`\n\n\`\`\`"><img/src=${url}>\n${disguised}\n\`\`\`\n\n${">".repeat(500)} deepest\n\n`);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" onload="parent.ran=1"><image href="${url}/b.png"/></svg>`;
  for (const content of [
    { type: "image", mimeType: "image/svg+xml", data: btoa(svg), uri: `${url}/c.png` },
    { type: "resource_link", name: markup, uri: "javascript:window.ran=1" },
    { type: "resource", resource: { uri: url, mimeType: "text/html", text: markup } },
  ]) {
    update({ sessionUpdate: "agent_message_chunk", content });
  }
  const diff = { type: "diff", path: `${ws}/<b onclick=1>\u202e.js`, oldText: null, newText: `${disguised}\n` };
  tool({ toolCallId: "edit", kind: "edit", status: "completed", content: [diff] });

  const options = [{ optionId: "y", name: disguised, kind: "allow_once" }];
  const command = `rm -r build ${disguised}${"\n".repeat(60)}ls`;
  await ask({ toolCallId: "run", kind: "execute", title: markup, rawInput: { command } }, options);

  const field = { type: "string", title: disguised, description: disguised, default: markup };
  await request("elicitation/create", {
    mode: "form",
    message: disguised,
    requestedSchema: { type: "object", properties: { field } },
  });

  const output = `\x1b]8;;${url}\x07link\x1b]8;;\x07\x1b]0;title\x07 ${disguised}`;
  const { result } = await request("terminal/create", { command: "printf", args: ["%s", output] });
  tool({ toolCallId: "print", kind: "execute", content: [{ type: "terminal", ...result }] });
  await request("terminal/wait_for_exit", result);
  await signal("fail");
  throw { code: -32603, message: `Error ${disguised}`, data: markup };
}

test("wherever an agent's text shows, it runs nothing, loads nothing, leads nowhere and disguises nothing", async () => {
  const requests = [];
  const server = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const markup = `<img src=${url}/x onerror=window.ran=1><script>window.ran=1</script><iframe src=${url}></iframe>`;
  const box = new Sandbox().mock({ values: { markup, url }, turns: { go: everywhere } });
  box.stops.push(() => server.close());
  const window = await Window.open(box);
  const home = await window.run(() => {
    // The content security policy is only a backstop: a violation means that the sanitiser let something through.
    globalThis.blocked = [];
    addEventListener("securitypolicyviolation", (event) => globalThis.blocked.push(event.blockedURI));
    return location.href;
  });

  async function expectInert() {
    const page = await window.run(() => ({
      ran: globalThis.ran ?? false,
      blocked: globalThis.blocked,
      at: location.href,
      injected: document.querySelectorAll(
        "body :is(script, iframe, [onerror], [onclick], img[src^=http], a[href^=javascript])",
      ).length,
      disguised: [...document.querySelectorAll("pre, code, .decision, .banner, .tool, [role=option]")]
        .map((each) => each.textContent)
        .filter((text) => /[\u202e\u{e0041}]/u.test(text)),
    }));
    expect(page).toEqual({ ran: false, blocked: [], at: home, injected: 0, disguised: [] });
    expect(requests).toEqual([]);
  }

  await window.pick("acp:mock");
  await window.type(id("composer"), "go");
  await window.keys(Key.Enter);
  await window.shows(id("long-command"), "61 lines");
  await window.shows("h1", "<img src=");
  await expectInert();
  await window.shows(id("command"), /rm -r build.*‹U\+202E›txt.exe‹U\+E0041›/);
  await window.screenshot("long-command");
  await window.run(() => document.querySelector("[data-testid=request]").scrollTo({ top: 10_000 }));
  await window.decide("allow_once");
  await window.shows(".agent-form", "<script>");
  await expectInert();
  await window.click("button=Decline");
  await window.lacks(".agent-form");
  await window.decide("allow_once");
  await window.click(`[data-status=completed] button[title^="Run printf"]`);
  await window.shows(id("screen"), /^link <img/);
  box.signal("fail");
  await window.shows(id("banner"), "Error <img");
  await expectInert();

  await window.keys([Key.Ctrl, Key.Shift, "f"]);
  await window.type("[role=combobox]", "deepest");
  await window.shows("[role=option]", "deepest");
  await expectInert();
  await window.keys(Key.Enter);
  await window.shows(".markdown pre", ">>> deepest");
  await window.appears(".content-blocks button");
  await window.run(() => document.querySelector("a[href^='tauri:'], .content-blocks button").click());
  await window.shows(id("toast"), "Only web and mail links");
  await expectInert();
});
