// The service worker. It keeps nothing, and only stands in while Tiller cannot be reached.

type Page = { focus(): Promise<unknown>; postMessage(message: string): void };
type Scope = {
  clients: { matchAll(options: object): Promise<Page[]>; openWindow(url: string): Promise<unknown> };
  onfetch: (event: { request: Request; respondWith(response: Promise<Response>): void }) => void;
  onnotificationclick: (event: { notification: Notification; waitUntil(work: Promise<unknown>): void }) => void;
};

const WAITING_PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Tiller</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="3">
<main style="margin: 38vh 24px 0; font: 16px/1.5 system-ui; text-align: center">
Tiller cannot be reached. This page keeps trying.</main>`;

const scope = self as unknown as Scope;

scope.onfetch = (event) => {
  if (event.request.mode !== "navigate") return;
  const waiting = (): Response => new Response(WAITING_PAGE, { headers: { "content-type": "text/html" } });
  event.respondWith(fetch(event.request).catch(waiting));
};

scope.onnotificationclick = (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.tag));
};

async function show(threadId: string): Promise<unknown> {
  const [page] = await scope.clients.matchAll({ type: "window", includeUncontrolled: true });
  page?.postMessage(threadId);
  return page ? page.focus() : scope.clients.openWindow("/");
}
