import { create } from "zustand";
import { call, type Preferences } from "../backend";

export const ZOOMS = [50, 67, 80, 90, 100, 110, 125, 150, 175, 200];

export const usePreferences = create<Preferences>(() => ({
  theme: "system",
  zoom: 100,
  notifications: true,
  editor: "",
  onClose: "ask",
}));

usePreferences.subscribe(({ theme }) => {
  document.documentElement.dataset.theme = theme;
});

let saves: Promise<unknown> = Promise.resolve();

/** Saves run one after another, so that each builds on the one before. */
export function prefer(change: (now: Preferences) => Partial<Preferences>): Promise<void> {
  const save = saves.then(async () => {
    // Another client may have changed the rest.
    const stored = await call("preferences", {});
    const preferences = { ...stored, ...change(stored) };
    await call("preferences_set", { preferences });
    usePreferences.setState(preferences);
  });
  saves = save.catch(() => undefined);
  return save;
}

/** Resolves once the core knows all that was chosen or typed so far. */
export function preferencesSaved(): Promise<unknown> {
  return saves;
}

export function stepZoom(step: 1 | -1): Promise<void> {
  return prefer(({ zoom }) => ({
    zoom: (step > 0 ? ZOOMS.find((each) => each > zoom) : ZOOMS.findLast((each) => each < zoom)) ?? zoom,
  }));
}
