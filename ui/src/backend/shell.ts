// What carries the page's commands and events: the desktop's window, or a browser.

import type { AgentUpdate, Bulletin, ExportFormat } from "./bindings";

export type Connection =
  | { status: "connected"; notices: string[] }
  | { status: "reconnecting"; reason: string }
  /** The user has stopped the service. */
  | { status: "stopped" }
  /** `reason` says what went wrong with a link or a pairing, if anything did. */
  | { status: "unpaired"; reason?: string };

type None = Record<symbol, never>;

export type ShellCommands = {
  /** Only where `IS_LOCAL`. */
  pick_folder: { args: { title: string }; result: string | null };
  /** A window asks where to, and returns that. A browser downloads the file. */
  save_export: { args: { threadId: string; format: ExportFormat }; result: string | null };
  /** A PNG in base64. Only the window on Linux needs it, and elsewhere it is null. */
  clipboard_image: { args: None; result: string | null };
  notify: { args: { title: string; body: string; threadId: string }; result: null };
  /** Has a screen reader say it. Only where `WINDOW_ANNOUNCES`. */
  announce: { args: { text: string }; result: null };
  /** Closes the window. Turns go on. */
  quit: { args: None; result: null };
  open_link: { args: { url: string }; result: null };
  /** Shows the thread's folder in the file manager. Only where `IS_LOCAL`. */
  open_folder: { args: { threadId: string }; result: null };
  connection_status: { args: None; result: Connection };
  /** Connects without further waiting. A window starts the service if need be. */
  connection_retry: { args: None; result: null };
  /** Only in a browser. */
  pair: { args: { link: string }; result: null };
};

export type Events = {
  "agent-update": AgentUpdate;
  /** Threads that changed without an `agent-update`, and a second launch. */
  news: Bulletin;
  /** Events were dropped, since the page was not reading. */
  missed: null;
  connection: Connection;
  /** The window sends no more events until the page has called a command. */
  "roll-call": null;
  /** An action's id, from a native menu or the window's close button. */
  action: string;
  /** A thread's id, from a click on a notification. */
  "show-thread": string;
  "tauri://drag-drop": { paths: string[] };
};

export type Shell = {
  /** While the link is down, a command for the service waits. One that the break cuts off fails as `disconnected`. */
  invoke(name: string, args: Record<string, unknown>): Promise<unknown>;
  listen(name: string, handle: (event: { payload: unknown }) => void): Promise<() => void>;
};
