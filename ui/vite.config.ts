import react from "@vitejs/plugin-react";
import { Features } from "lightningcss";
import { defineConfig, type HtmlTagDescriptor, type Plugin, type Rolldown } from "vite";

const FIRST_FONTS = /(inter|jetbrains-mono)-latin-wght/;

export default defineConfig({
  plugins: [react(), firstScreen(), sheetsLast()],
  // A browser that installs the page asks for the app's icons.
  publicDir: "../src-tauri/icons",
  // WebKit tries nested rules on far more elements than flat ones.
  css: { lightningcss: { include: Features.Nesting } },
  // The CSP allows no font from a data: URL.
  build: { target: "safari17.5", assetsInlineLimit: 0, chunkSizeWarningLimit: 800 },
});

/**
 * The early picture needs the living page's styles and fonts. The styles go into the HTML, since WebKit would run the
 * first script before a linked sheet has loaded.
 */
function firstScreen(): Plugin {
  return {
    name: "first-screen",
    transformIndexHtml: {
      order: "post",
      handler(html, { bundle = {}, chunk }): { html: string; tags: HtmlTagDescriptor[] } {
        const live = Object.values(bundle).find((file) => file.type === "chunk" && file.name === "live");
        const sheets = [chunk, live].flatMap((file) => (file ? takeSheets(file.fileName, bundle) : []));
        const fonts = Object.keys(bundle).filter((name) => FIRST_FONTS.test(name));
        const tags = [
          ...fonts.map((name) => ({
            tag: "link",
            attrs: { rel: "preload", as: "font", type: "font/woff2", crossorigin: true, href: `/${name}` },
          })),
          ...sheets.map(({ fileName, source }) => ({
            tag: "style",
            attrs: { "data-file": fileName },
            children: String(source),
          })),
        ];
        return {
          html: html.replace(/\s*<link rel="stylesheet"[^>]*>/g, ""),
          tags: tags.map((tag) => ({ ...tag, injectTo: "head" })),
        };
      },
    },
  };
}

/**
 * While a sheet loads, WebKit lays out no new element that comes after its link, and reports its size as 0. A virtual
 * list would believe that, and never draw the row again. So a sheet that loads on demand is linked after the body.
 */
function sheetsLast(): Plugin {
  const inHead = "document.head.appendChild(link)";
  let isMoved = false;
  return {
    name: "sheets-last",
    renderChunk(code): string | null {
      if (!code.includes(inHead)) return null;
      isMoved = true;
      return code.replace(inHead, "document.documentElement.appendChild(link)");
    },
    generateBundle(): void {
      if (!isMoved) this.error("Vite links its sheets in another way now. Adapt `sheetsLast`.");
    },
  };
}

/** The sheets of a script and of what it imports, which then no longer load them. */
function takeSheets(name: string, bundle: Rolldown.OutputBundle): Rolldown.OutputAsset[] {
  const file = bundle[name];
  if (file?.type !== "chunk") return [];
  const own = [...(file.viteMetadata?.importedCss ?? [])].map((sheet) => bundle[sheet]);
  file.viteMetadata?.importedCss.clear();
  return [...file.imports.flatMap((each) => takeSheets(each, bundle)), ...own.filter((each) => each?.type === "asset")];
}
