export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Setting up a format takes milliseconds, which the launch need not pay for one that it does not show. */
function whenUsed<Format>(make: () => Format): () => Format {
  let format: Format | undefined;
  return () => (format ??= make());
}

const time = whenUsed(() => new Intl.DateTimeFormat(undefined, { timeStyle: "short" }));
const dateAndTime = whenUsed(() => new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" }));
const compact = whenUsed(() => new Intl.NumberFormat("en", { notation: "compact" }));

/** "950", "1.2K". */
export function roughly(count: number): string {
  return count < 1000 ? String(count) : compact().format(count);
}

export function timestamp(at: number): string {
  return (new Date(at).toDateString() === new Date().toDateString() ? time : dateAndTime)().format(at);
}

const UNITS = Object.entries({ y: 525_600, mo: 43_200, w: 10_080, d: 1440, h: 60, m: 1 });

/** "now", "5m", "3h", "2d", "1y". */
export function age(milliseconds: number): string {
  const minutes = milliseconds / 60_000;
  const unit = UNITS.find(([, length]) => minutes >= length);
  return unit ? `${Math.floor(minutes / unit[1])}${unit[0]}` : "now";
}

/** "7s", "2m 05s". */
export function elapsed(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${String(seconds % 60).padStart(2, "0")}s`;
}

/** Invisible characters, except line ends, tabs, and the joiners and selectors that emoji and some scripts need. */
const UNSEEN = /(?![\n\t]|\u200c|\u200d|\ufe0e|\ufe0f)[\p{Cc}\p{Default_Ignorable_Code_Point}\u2028\u2029]/gu;

/** Spells out the characters that could make a command or a line of code read as another. */
export function visible(text: string): string {
  return text.replace(UNSEEN, (letter) => `‹U+${letter.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`);
}

/** As `visible`, for output that may have Windows line ends. */
export function visibleOutput(text: string): string {
  return visible(text.replaceAll("\r\n", "\n"));
}

/** "1.25 USD + 3.00 credits". */
export function spent(costs: { currency: string; amount: number }[]): string {
  const totals = new Map<string, number>();
  for (const { currency, amount } of costs) totals.set(currency, (totals.get(currency) ?? 0) + amount);
  const parts = [...totals].map(([currency, sum]) => `${sum < 0.005 ? "<0.01" : sum.toFixed(2)} ${visible(currency)}`);
  return parts.join(" + ");
}
