// An X screen of its own, whose pixels are read from outside and whose keys are pressed as a keyboard's are.

import { once } from "node:events";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { DESKTOP } from "../support/window.js";

export const WIDTH = 1400;
const HEIGHT = 900;

export class Screen {
  static async start(box) {
    const size = `${WIDTH}x${HEIGHT}x24`;
    const args = ["-displayfd", "1", "-noreset", "-nocursor", "-screen", "0", size, "-fbdir", box.out];
    const [display] = await once(box.spawn("Xvfb", args, { env: {} }).stdout, "data");
    const file = openSync(join(box.out, "Xvfb_screen0"), "r");
    box.stops.push(() => closeSync(file));
    const env = { ...box.env, ...DESKTOP, DISPLAY: `:${String(display).trim()}` };
    return Object.assign(new Screen(), { box, env, file, offset: fstatSync(file).size - WIDTH * HEIGHT * 4 });
  }

  /** The pixels of an area, row by row. With `everyRow`, only of each such row. */
  read({ left = 0, top = 0, width = WIDTH, height = HEIGHT, everyRow = 1 } = {}) {
    const pixels = new Uint32Array((width * height) / everyRow);
    for (let row = 0; row < height / everyRow; row++) {
      readSync(
        this.file,
        pixels,
        row * width * 4,
        width * 4,
        this.offset + ((top + row * everyRow) * WIDTH + left) * 4,
      );
    }
    return pixels;
  }

  spawn(program, args) {
    return this.box.spawn(program, args, { env: this.env, stdio: "ignore" });
  }

  xdotool(...args) {
    return this.spawn("xdotool", args).ended;
  }
}
