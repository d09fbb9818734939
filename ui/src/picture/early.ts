// The early paint. This and what it imports is all the script that runs before it.

import "./picture.css";
import { Cover } from "./Cover";
import { MAKER, type Picture } from "./picture";

/** A hidden window gets no frames. */
const WITHOUT_FRAMES_MS = 100;

let cover: Cover | undefined;

/** Resolves once the last launch's picture has been painted, or is known to be of no use. */
export async function paintEarly(fonts: Promise<unknown>): Promise<void> {
  // The window puts it there, once the service has found it to be true.
  const data = document.getElementById("picture");
  data?.remove();
  const picture: Picture | null = JSON.parse(data?.textContent ?? "null");
  if (picture?.maker !== MAKER) return;
  await fonts;
  cover = new Cover(picture);
  await nextPaint();
}

/** Whoever takes it must remove it. */
export function takeCover(): Cover | undefined {
  const taken = cover;
  cover = undefined;
  return taken;
}

export function nextPaint(): Promise<void> {
  return new Promise((resolve) => {
    // A frame's callbacks come before its paint, and a timer set in them comes after.
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, WITHOUT_FRAMES_MS);
  });
}
