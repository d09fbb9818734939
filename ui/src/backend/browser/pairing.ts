// This browser's session. Its token is no cookie, since those go to every port of a host.

const TOKEN = "token";
const CODE = /#pair=(\w+)/;
const BROWSERS = ["Edg", "Firefox", "Chrome", "Safari"];
const SYSTEMS = ["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"];

export function token(): string | null {
  return localStorage.getItem(TOKEN);
}

/** The link that the page was opened with, if it was one for pairing. It is taken out of the address bar. */
export function takeLink(): string | undefined {
  const { href, hash } = location;
  if (!CODE.test(hash)) return undefined;
  history.replaceState(null, "", "/");
  return href;
}

export async function pair(link: string): Promise<void> {
  const code = CODE.exec(link)?.[1];
  if (!code) throw new Error("That is no pairing link. Paste all of it, with the part after #pair=.");
  const response = await fetch("/pair", { method: "POST", body: JSON.stringify({ code, name: deviceName() }) });
  if (!response.ok) throw new Error(await response.text());
  localStorage.setItem(TOKEN, await response.text());
}

/** Why the service does not know this browser's token. Undefined if it does, or cannot be asked. */
export async function refusal(): Promise<string | undefined> {
  const request = {
    method: "POST",
    headers: { authorization: `Bearer ${token()}` },
    signal: AbortSignal.timeout(5000),
  };
  const response = await fetch("/session", request).catch(() => undefined);
  if (response?.status !== 401) return undefined;
  // With it go the drafts and places that were kept here.
  localStorage.clear();
  return response.text();
}

function deviceName(): string {
  const named = (names: string[]): string | undefined => names.find((name) => navigator.userAgent.includes(name));
  return [named(BROWSERS)?.replace("Edg", "Edge") ?? "A browser", named(SYSTEMS)].filter(Boolean).join(" on ");
}
