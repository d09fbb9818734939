// A project whose remote Cursor's stand-in works on.

import { join } from "node:path";
import { Cursor, KEY } from "../remote/cursor.js";
import { Core } from "./core.js";
import { commitFiles, configureGit, sh } from "./git.js";
import { Sandbox } from "./sandbox.js";

export const MODEL = "remote-agent:cursor:composer-2";
/** Git is sent to a bare repository beside the project in its place. */
const REMOTE = "git@forge.invalid:acme/shop.git";
export const SITE = "https://forge.invalid/acme/shop";

export async function cloudProject() {
  const box = new Sandbox().mock();
  const bare = join(box.root, "shop.git");
  configureGit(box);
  commitFiles(box, { "a.txt": "one\n" });
  sh(box, `git init -q --bare ${bare}; git config url.${bare}.insteadOf ${REMOTE}`);
  sh(box, `git remote add origin ${REMOTE}; git push -qu origin main`);
  const cursor = await new Cursor(bare).listen();
  box.stops.push(() => cursor.close());
  Object.assign(box.env, { CURSOR_BACKEND_URL: cursor.url, CURSOR_API_KEY: KEY });
  return { box, cursor };
}

export async function cloudThread(model = MODEL) {
  const { box, cursor } = await cloudProject();
  const core = new Core(box);
  return { box, cursor, core, thread: await core.newThread(model) };
}
