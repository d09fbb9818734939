// What makes the page an app on a phone: its manifest, and the worker that shows its notifications.

import type { ShellCommands } from "../shell";
import manifest from "./manifest.webmanifest?url";
import worker from "./worker?worker&url";

const LINKS = { manifest, icon: "/icon.svg", "apple-touch-icon": "/256x256.png" };

export function install(onShow: (threadId: string) => void): void {
  document.documentElement.dataset.browser = "";
  for (const [rel, href] of Object.entries(LINKS)) {
    document.head.append(Object.assign(document.createElement("link"), { rel, href }));
  }
  // A private window has no workers, and a certificate that was only clicked through allows none. The page works without.
  navigator.serviceWorker?.register(worker, { scope: "/" }).catch(console.warn);
  navigator.serviceWorker?.addEventListener("message", ({ data }) => onShow(String(data)));
}

export async function notify({ title, body, threadId }: ShellCommands["notify"]["args"]): Promise<void> {
  if (window.Notification?.permission !== "granted") return;
  const registration = await navigator.serviceWorker?.getRegistration();
  await registration?.showNotification(title, { body, tag: threadId, icon: "/256x256.png" });
}
