import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/theme.css";
import "./controls/controls.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { start } from "./app/start";
import { report } from "./app/toasts";

// A command that fails is always shown, unless its caller has a better place for the message.
window.addEventListener("unhandledrejection", (event) => report(event.reason));

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
void start();
