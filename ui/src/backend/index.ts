// The only module that talks to Tauri.

import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import type { AgentUpdate, Commands } from "./bindings";

export type * from "./bindings";

type ShellCommands = {
  pick_folder: { args: Record<symbol, never>; result: string | null };
  open_link: { args: { url: string }; result: null };
};

type AllCommands = Commands & ShellCommands;

type Events = { "agent-update": AgentUpdate };

export function call<Name extends keyof AllCommands>(
  name: Name,
  args: AllCommands[Name]["args"],
): Promise<AllCommands[Name]["result"]> {
  return invoke(name, args);
}

export function on<Name extends keyof Events>(
  name: Name,
  handle: (payload: Events[Name]) => void,
): Promise<() => void> {
  return listen<Events[Name]>(name, (event) => handle(event.payload));
}

export function messageOf(error: unknown): string {
  return typeof error === "object" && error !== null && "message" in error ? String(error.message) : String(error);
}
