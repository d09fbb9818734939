import react from "@vitejs/plugin-react";
import { Features } from "lightningcss";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // A browser that installs the page asks for the app's icons.
  publicDir: "../src-tauri/icons",
  // WebKit tries nested rules on far more elements than flat ones.
  css: { lightningcss: { include: Features.Nesting } },
  // The CSP allows no font from a data: URL.
  build: { target: "safari17.5", assetsInlineLimit: 0, chunkSizeWarningLimit: 800 },
});
