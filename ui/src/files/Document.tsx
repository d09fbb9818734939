// A Markdown file as it reads, with its own pictures and links.

import { type JSX, type KeyboardEvent, type MouseEvent, useEffect, useRef } from "react";
import { call } from "../backend";
import { isTouch } from "../backend/platform";
import { matches } from "../controls/keys";
import { Markdown } from "../markdown/Markdown";
import { locationInLink, locationOf } from "../markdown/paths";
import { useThread } from "../thread/context";
import { type FilePlace, showFile } from "../workspace/requests";

const MOST_PICTURES = 30;

type Props = { path: string; text: string; place: FilePlace | undefined; onFind: () => void };

/** A link counts from the document's folder. A path in code counts from the thread's, as in a reply. */
function targetOf(link: HTMLAnchorElement, document: string): FilePlace | undefined {
  const url = link.getAttribute("href") ?? "";
  const target = locationOf(url) ?? locationInLink(url);
  if (!target || link.matches(".file-link")) return target;
  const path = target.path.startsWith("/") ? target.path.slice(1) : document.replace(/[^/]*$/, "") + target.path;
  return { ...target, path };
}

/** As GitHub names a heading. */
function anchorOf({ textContent }: Element): string {
  return `#${encodeURIComponent(
    textContent
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  )}`;
}

/** A picture from elsewhere stays a link, since loading it would tell its server. So does one that cannot be read. */
async function showPicture(threadId: string, link: HTMLAnchorElement, path: string): Promise<void> {
  const content = (await call("file_read", { threadId, path }).catch(() => undefined))?.content;
  const picture = Object.assign(new Image(), { alt: link.textContent });
  if (content?.type === "image") picture.src = `data:${content.mimeType};base64,${content.data}`;
  if (content?.type === "text" && /\.svg$/i.test(path))
    picture.src = `data:image/svg+xml,${encodeURIComponent(content.text)}`;
  if (picture.src) link.replaceChildren(picture);
}

export function Document({ path, text, place, onFind }: Props): JSX.Element {
  const threadId = useThread().id;
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (place && !isTouch() && !document.activeElement?.matches("[role=tree]")) box.current?.focus();
  }, [place]);
  useEffect(() => {
    for (const link of [...(box.current?.querySelectorAll<HTMLAnchorElement>("a.image-link") ?? [])].slice(
      0,
      MOST_PICTURES,
    )) {
      const target = targetOf(link, path);
      if (target) void showPicture(threadId, link, target.path);
    }
  }, [threadId, path, text]);

  function followLink(event: MouseEvent): void {
    const link = (event.target as Element).closest("a");
    const url = link?.getAttribute("href")?.toLowerCase();
    const target = link && targetOf(link, path);
    if (!target && !url?.startsWith("#")) return;
    event.preventDefault();
    event.stopPropagation();
    const headings = [...event.currentTarget.querySelectorAll("h1, h2, h3, h4, h5, h6")];
    if (target) showFile(target.path, target.line);
    else headings.find((heading) => anchorOf(heading).toLowerCase() === url)?.scrollIntoView();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!matches(event.nativeEvent, "Mod+F")) return;
    event.preventDefault();
    onFind();
  }

  return (
    // biome-ignore lint/a11y: it scrolls from the keyboard, and only takes a shortcut and the clicks on its links
    <div ref={box} className="preview" tabIndex={0} onClickCapture={followLink} onKeyDown={onKeyDown}>
      <Markdown key={text} text={text} />
    </div>
  );
}
