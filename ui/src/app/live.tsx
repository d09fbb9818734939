// Brings the page alive.

import "./start";
import { createRoot } from "react-dom/client";
import { IN_BROWSER } from "../backend/platform";
import { report } from "../controls/toasts";
import { App } from "./App";

// A command that fails is always shown, unless its caller has a better place for the message.
window.addEventListener("unhandledrejection", (event) => report(event.reason));
// An event with no `error` is a harmless notice from the webview, such as that a resize took two frames.
window.addEventListener("error", ({ error }) => error && report(error));

// The webview's own menu is for text and links. Elsewhere it offers only a browser's Back and Reload.
window.addEventListener("contextmenu", (event) => {
  const isForText = (event.target as Element).closest("input, textarea, a:not([href^='#']), img");
  if (!IN_BROWSER && !isForText && getSelection()?.isCollapsed) event.preventDefault();
});

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
