import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/theme.css";
import "./controls/controls.css";
import "./styles/touch.css";
import { paintEarly } from "./picture/early";

// Fonts load first: text that comes before its font costs a search for a fallback font and a second layout.
const fonts = ["Inter Variable", "JetBrains Mono Variable"].map((family) => document.fonts.load(`1em "${family}"`));

void paintEarly(Promise.all(fonts))
  // The page starts without its picture, and tells of whatever stands in its own way.
  .catch(console.warn)
  .then(() => import("./app/live"));
