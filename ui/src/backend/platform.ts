// Where this page runs, and so what it can offer.

export const IN_BROWSER = !("__TAURI_INTERNALS__" in window);

/** The machine that `tiller --host` has reached. */
export const HOST = (window as { TILLER_HOST?: string | null }).TILLER_HOST ?? null;

/** The project's files are on this desktop, for its dialogs and its editor. */
export const IS_LOCAL = !IN_BROWSER && HOST === null;

/** A screen reader does not hear this page's live regions, so the window speaks for it. */
export const WINDOW_ANNOUNCES = (window as { TILLER_ANNOUNCES?: boolean }).TILLER_ANNOUNCES === true;

/** Typing means a keyboard that covers half the screen. */
export function isTouch(): boolean {
  return IN_BROWSER && matchMedia("(pointer: coarse)").matches;
}
