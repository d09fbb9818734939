// Mermaid diagrams, loaded on first use. Each is laid out with no DOM and shown as an image,
// in which nothing can run, load or be clicked.

import mermaid, { type InitializeConfig } from "mermaid";
import { messageOf } from "../backend";
import { usePreferences } from "../preferences/preferences";

const MOST_KEPT = 50;
/** Its text is then as large as the page's. A wide one shrinks further to fit, and past that scrolls. */
const SCALE = 0.85;
const LEAST_SCALE = 0.6;

const CONFIG: InitializeConfig = { securityLevel: "strict", maxTextSize: 20_000, maxEdges: 300 };

type Picture = { url: string; width: number; height: number };

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const pictures = new Map<string, Promise<Picture>>();

/** The diagram, or else why it cannot be drawn. */
export async function draw(source: string): Promise<HTMLElement | string> {
  const image = Object.assign(new Image(), { alt: "Diagram" });
  image.dataset.diagram = source;
  try {
    await paint(image);
  } catch (error) {
    return `This diagram cannot be drawn. ${messageOf(error).split("\n")[0]?.replace(/:$/, ".").slice(0, 200)}`;
  }
  const frame = Object.assign(document.createElement("div"), { className: "diagram", tabIndex: 0 });
  frame.append(image);
  return frame;
}

async function paint(image: HTMLImageElement): Promise<void> {
  const { theme } = usePreferences.getState();
  const isDark = theme === "dark" || (theme === "system" && systemIsDark.matches);
  const { url, width, height } = await pictureOf(image.dataset.diagram ?? "", isDark);
  image.src = url;
  image.style.aspectRatio = `${width} / ${height}`;
  image.style.width = `clamp(${width * LEAST_SCALE}px, 100%, ${width * SCALE}px)`;
}

function repaintAll(): void {
  for (const image of document.querySelectorAll<HTMLImageElement>("img[data-diagram]")) void paint(image);
}
systemIsDark.addEventListener("change", repaintAll);
usePreferences.subscribe(repaintAll);

/** Rows are drawn again whenever they scroll into view. */
function pictureOf(source: string, isDark: boolean): Promise<Picture> {
  const key = `${isDark} ${source}`;
  const picture = pictures.get(key) ?? render(source, isDark);
  pictures.set(key, picture);
  for (const oldest of [...pictures.keys()].slice(0, -MOST_KEPT)) pictures.delete(oldest);
  return picture;
}

async function render(source: string, isDark: boolean): Promise<Picture> {
  const config: InitializeConfig = { ...CONFIG, theme: isDark ? "classic-dark" : "neutral" };
  const { svg, width, height } = await mermaid.render("diagram", source, { config });
  return { url: `data:image/svg+xml,${encodeURIComponent(svg)}`, width, height };
}
