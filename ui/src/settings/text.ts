// Text as the agent form reads and writes it.

/** A field of one line would drop a line end, so this stands for it. */
const LINE_END = "␊";

/** Splits at spaces outside quotes. A backslash escapes nothing, as in a Windows path. Null if a quote is left open. */
export function splitWords(line: string): string[] | null {
  const word = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;
  if (line.replace(word, "").trim()) return null;
  return (line.match(word) ?? []).map((each) =>
    each.replace(/"([^"]*)"|'([^']*)'/g, "$1$2").replaceAll(LINE_END, "\n"),
  );
}

export function joinWords(words: string[]): string {
  const quoted = (word: string): string =>
    word.includes('"') && !word.includes("'") ? `'${word}'` : `"${word.replaceAll('"', `"'"'"`)}"`;
  return words
    .map((word) => (/^[^\s"']+$/.test(word) ? word : quoted(word)))
    .join(" ")
    .replaceAll("\n", LINE_END);
}

/** An id for this title that is not among `taken`. */
export function idFrom(title: string, taken: string[] = []): string {
  const stem = (title.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-").slice(0, 60);
  let id = stem;
  for (let number = 2; taken.some((each) => each.toLowerCase() === id); number++) id = `${stem}-${number}`;
  return id;
}

/** Picks where a new variable's value goes by default. The core checks again on saving. */
export function looksSecret(name: string): boolean {
  return /(KEY|TOKEN|SECRET|PASSWORD|AUTHORIZATION)$/i.test(name.trim());
}

/** The host that would be sent a secret unencrypted, if this address is on another machine. */
export function exposedHost(address: string): string | null {
  if (!URL.canParse(address)) return null;
  const { protocol, hostname } = new URL(address);
  const isLocal = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
  return (protocol === "ws:" || protocol === "http:") && !isLocal ? hostname : null;
}
