// What the desktop does for the window, in a browser's way.

import type { Startup, ThreadSummary } from "../bindings";
import type { Shell, ShellCommands } from "../shell";
import { install, notify } from "./installation";
import { Link } from "./Link";

const LINK_SCHEMES = ["http:", "https:", "mailto:"];

type Handlers = { [Name in keyof ShellCommands]?: (args: ShellCommands[Name]["args"]) => unknown };

export function browserShell(): Shell {
  const events = new EventTarget();
  const emit = (name: string, detail: unknown): void => void events.dispatchEvent(new CustomEvent(name, { detail }));
  const link = new Link(emit);
  install((threadId) => emit("show-thread", threadId));
  const own: Handlers = {
    connection_status: () => link.status,
    connection_retry: () => link.wake(),
    pair: (args) => link.pair(args.link),
    clipboard_image: () => null,
    open_link: ({ url }) => openLink(url),
    save_export: (args) => download(link, args),
    notify,
  };
  return {
    async invoke(name, args) {
      const handle = own[name as keyof Handlers] as ((args: unknown) => unknown) | undefined;
      return (await (handle ? handle(args) : withOwnPlace(link, name, args))) ?? null;
    },
    async listen(name, handle) {
      const listener = (event: Event): void => handle({ payload: (event as CustomEvent).detail });
      events.addEventListener(name, listener);
      return () => events.removeEventListener(name, listener);
    },
  };
}

/** Each browser keeps its own layout and last thread, and leaves the window's alone. */
async function withOwnPlace(link: Link, name: string, args: Record<string, unknown>): Promise<unknown> {
  if (name === "layout_save") return localStorage.setItem("layout", JSON.stringify(args.layout));
  const result = await link.call(name, args);
  if (name === "thread_open") localStorage.setItem("thread", String(args.threadId));
  if (name !== "app_start") return result;
  const startup = result as Startup;
  const start = localStorage.getItem("thread");
  // The thread may have been deleted since.
  const own = start && (await link.call("thread_resolve", { start }).catch(() => null));
  return {
    ...startup,
    lastThreadId: own ?? startup.lastThreadId,
    layout: JSON.parse(localStorage.getItem("layout") ?? "null"),
  };
}

function openLink(url: string): void {
  if (!URL.canParse(url) || !LINK_SCHEMES.includes(new URL(url).protocol)) {
    throw new Error("Only web and mail links can be opened.");
  }
  open(url, "_blank", "noopener,noreferrer");
}

async function download(link: Link, args: ShellCommands["save_export"]["args"]): Promise<void> {
  const text = (await link.call("thread_export", args)) as string;
  const threads = (await link.call("threads_list", {})) as ThreadSummary[];
  const words = threads.find(({ id }) => id === args.threadId)?.title.match(/[\p{L}\p{N}]+/gu) ?? [args.threadId];
  const name = `${words.join("-").toLowerCase().slice(0, 60)}.${args.format === "json" ? "json" : "md"}`;
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
