// Gives a browser the built page and a core behind it, in place of the desktop's shell.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { ROOT } from "./sandbox.js";

const { csp } = JSON.parse(readFileSync(join(ROOT, "tauri.conf.json"), "utf8")).app.security;
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
/** What only a desktop can do. These are noted and do nothing. */
const DESKTOP_COMMANDS = ["pick_folder", "save_export", "clipboard_image", "notify", "open_link", "quit"];

/** Connects a Playwright page to a core. Returns the address to open, and the desktop's commands as they are called. */
export async function bridge(page, core) {
  const desktopCalls = [];
  let delivered = Promise.resolve();
  core.watch((message) => {
    // A page that is reloading or closed misses the event, as the window's does.
    delivered = delivered.then(() => page.evaluate((message) => globalThis.deliver(message), message).catch(() => {}));
  });

  async function call(command, args) {
    if (command === "in_parts") return [JSON.stringify(await core.call(args.name, args.args))];
    if (!DESKTOP_COMMANDS.includes(command)) return core.call(command, args);
    desktopCalls.push({ command, args });
    return null;
  }
  await page.exposeFunction("callCore", async (command, args) => {
    const answer = await call(command, JSON.parse(args)).then(
      (result) => ({ result }),
      (error) => ({ error: { ...error, message: error.message } }),
    );
    await delivered;
    return answer;
  });
  await page.addInitScript(standInForTauri);
  return { url: await serveUi(core.box), desktopCalls };
}

async function serveUi(box) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const file = join(ROOT, "ui", "dist", pathname === "/" ? "index.html" : pathname);
    const body = await readFile(file).catch(() => null);
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, { "content-type": type, "content-security-policy": csp }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  box.stops.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

/** Runs in the page: the few things that Tauri's JavaScript API expects to find there. */
function standInForTauri() {
  const listeners = new Map();
  let nextId = 0;
  globalThis.deliver = (message) => {
    for (const { event, handler } of [...listeners.values()]) if (event === message.event) handler(message);
  };
  globalThis.__TAURI_EVENT_PLUGIN_INTERNALS__ = { unregisterListener: (_event, id) => listeners.delete(id) };
  globalThis.__TAURI_INTERNALS__ = {
    transformCallback: (callback) => callback,
    async invoke(command, args) {
      if (command === "plugin:event|unlisten") return null;
      if (command === "plugin:event|listen") {
        listeners.set(++nextId, args);
        return nextId;
      }
      const { result, error } = await globalThis.callCore(command, JSON.stringify(args));
      if (error) throw error;
      return result;
    },
  };
}
