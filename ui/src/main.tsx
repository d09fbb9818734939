import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/theme.css";
import "./controls/controls.css";
import "./styles/touch.css";
import "./app/start";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { IN_BROWSER } from "./backend/platform";
import { report } from "./controls/toasts";

// A command that fails is always shown, unless its caller has a better place for the message.
window.addEventListener("unhandledrejection", (event) => report(event.reason));
// An event with no `error` is a harmless notice from the webview, such as that a resize took two frames.
window.addEventListener("error", ({ error }) => error && report(error));

// The webview's own menu is for text and links. Elsewhere it offers only a browser's Back and Reload.
window.addEventListener("contextmenu", (event) => {
  const isForText = (event.target as Element).closest("input, textarea, a:not([href^='#']), img");
  if (!IN_BROWSER && !isForText && getSelection()?.isCollapsed) event.preventDefault();
});

// Fonts load first: text that comes before its font costs a search for a fallback font and a second layout.
for (const family of ["Inter Variable", "JetBrains Mono Variable"]) void document.fonts.load(`1em "${family}"`);

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
