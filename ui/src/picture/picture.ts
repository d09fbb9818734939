// The first screen as data, which the next launch paints before the rest of the script has run.

export type Drawn = string | [tag: string, attributes: Record<string, string>, children: Drawn[]];

export type Picture = {
  maker: string;
  threadId: string;
  draft: string;
  theme: string;
  width: number;
  height: number;
  /** As `today` gave it. */
  day: string;
  content: Drawn;
};

/**
 * A picture fits only the styles and the language that it was taken with. A build names its files by their content, and
 * none has been added to the page yet.
 */
const FILES = [...document.querySelectorAll("script[src], style[data-file]")];
export const MAKER: string = [
  navigator.language,
  ...FILES.map((file) => file.getAttribute("src") ?? file.getAttribute("data-file")),
].join();

/** Times read the same for as long as this does. */
export function today(): string {
  const now = new Date();
  return `${now.toDateString()} ${now.getTimezoneOffset()}`;
}
