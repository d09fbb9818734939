import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import config from "../../tauri.conf.json";

const PNG_WIDTH_AT = 16;

test("the first PNG, which becomes the window's icon, is small enough for GTK to hand to X11", () => {
  const png = readFileSync(config.bundle.icon.find((path) => path.endsWith(".png")));
  expect(png.readUInt32BE(PNG_WIDTH_AT)).toBeLessThanOrEqual(256);
});
