// The only module that talks to Tauri.

import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import type { AgentUpdate, Bulletin, Commands, ExportFormat } from "./bindings";

export type * from "./bindings";

type ShellCommands = {
  pick_folder: { args: { title: string }; result: string | null };
  /** Asks where to, and returns that. */
  save_export: { args: { threadId: string; format: ExportFormat }; result: string | null };
  /** A PNG in base64. Only Linux needs it, and elsewhere it is null. */
  clipboard_image: { args: Record<symbol, never>; result: string | null };
  notify: { args: { title: string; body: string; threadId: string }; result: null };
  quit: { args: Record<symbol, never>; result: null };
  open_link: { args: { url: string }; result: null };
};

type AllCommands = Commands & ShellCommands;

export type Events = {
  "agent-update": AgentUpdate;
  /** Threads that changed without an `agent-update`, as in another process, and a second launch. */
  news: Bulletin;
  /** An action's id, from a native menu or the window's close button. */
  action: string;
  /** A thread's id, from a click on a notification. */
  "show-thread": string;
  "tauri://drag-drop": { paths: string[] };
};

export function call<Name extends keyof AllCommands>(
  name: Name,
  args: AllCommands[Name]["args"],
): Promise<AllCommands[Name]["result"]> {
  return invoke(name, args);
}

type Piece = [path: (string | number)[], items: unknown[]];

/** As `call`, for a result that may be too long to parse within one frame. */
export async function callInParts<Name extends keyof Commands>(
  name: Name,
  args: Commands[Name]["args"],
): Promise<Commands[Name]["result"]> {
  const [head, ...pieces] = await invoke<[string, ...string[]]>("in_parts", { name, args });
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
  return listen<Events[Name]>(name, (event) => handle(event.payload));
}

export function onDrop(handle: (paths: string[]) => void): Promise<() => void> {
  return on("tauri://drag-drop", ({ paths }) => handle(paths));
}

export function messageOf(error: unknown): string {
  return typeof error === "object" && error !== null && "message" in error ? String(error.message) : String(error);
}
