// The only way to the service, and to what the desktop or the browser does for the page.

import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import type { Commands } from "./bindings";
import { browserShell } from "./browser/shell";
import { IN_BROWSER } from "./platform";
import type { Events, Shell, ShellCommands } from "./shell";

export type * from "./bindings";
export type { Connection, Events } from "./shell";

type AllCommands = Commands & ShellCommands;

const PAUSE_BEFORE_REPEAT_MS = 200;
/** These only read, or come to the same if they arrive twice. */
const REPEATABLE =
  /_(list|read|wait|status|search|find|page|open|preview|compare|diff|detail|export|seen|progress|branches|prompts|mentioned|whereabouts|stderr|log|questions|problem|prepare|decide|resize|configure)$|^(search|in_parts|preferences|app_start|agent_prompt|agent_steer|thread_set_draft|unsent_set|layout_save|preferences_set|thread_mark_read)$/;

const shell: Shell = IN_BROWSER ? browserShell() : { invoke, listen };

/** `agent_prompt` and `agent_steer` must be given a `messageId`, by which the service knows a repeat. */
export function call<Name extends keyof AllCommands>(
  name: Name,
  args: AllCommands[Name]["args"],
): Promise<AllCommands[Name]["result"]> {
  return carry(name, args) as Promise<AllCommands[Name]["result"]>;
}

async function carry(name: string, args: Record<string, unknown>): Promise<unknown> {
  try {
    return await shell.invoke(name, args);
  } catch (error) {
    if ((error as { code?: string } | null)?.code !== "disconnected") throw error;
    if (!REPEATABLE.test(name)) throw new Error("The connection broke, so that may not have gone through.");
    await new Promise((resolve) => setTimeout(resolve, PAUSE_BEFORE_REPEAT_MS));
    return carry(name, args);
  }
}

type Piece = [path: (string | number)[], items: unknown[]];

/** As `call`, for a result that may be too long to parse within one frame. */
export async function callInParts<Name extends keyof Commands>(
  name: Name,
  args: Commands[Name]["args"],
): Promise<Commands[Name]["result"]> {
  const [head, ...pieces] = (await carry("in_parts", { name, args })) as [string, ...string[]];
  const result = JSON.parse(head);
  for (const piece of pieces) {
    await new Promise((resolve) => setTimeout(resolve));
    const [path, items]: Piece = JSON.parse(piece);
    path.reduce((value, step) => value[step], result).push(...items);
  }
  return result;
}

export function on<Name extends keyof Events>(
  name: Name,
  handle: (payload: Events[Name]) => void,
): Promise<() => void> {
  return shell.listen(name, (event) => handle(event.payload as Events[Name]));
}

export function onDrop(handle: (paths: string[]) => void): Promise<() => void> {
  return on("tauri://drag-drop", ({ paths }) => handle(paths));
}

export function messageOf(error: unknown): string {
  return typeof error === "object" && error !== null && "message" in error ? String(error.message) : String(error);
}
