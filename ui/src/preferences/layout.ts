// What the window looked like, kept for the next launch.

import { create, type StoreApi } from "zustand";
import { call, type JsonValue } from "../backend";

const SAVE_AFTER_MS = 400;
const MOST_PLACES = 100;

/** An entry, and how many pixels into it. */
export type Place = { index: number; offset: number };

type Layout = {
  sidebarHidden: boolean;
  treeHidden: boolean;
  /** In percent from the left: where the side panel begins, and where the tree of changed files ends within it. */
  panelEdge: number;
  treeEdge: number;
  /** The paths of projects. */
  folded: string[];
  projectOrder: string[];
  /** Where the reader left each thread that was not at its end, the latest last. */
  places: [string, Place][];
  /** The race whose comparison is on screen, and the thread that was opened last before it. */
  race: { id: string; after: string | null } | null;
  /** By name: what `keepInLayout` was given. */
  views: Record<string, Record<string, JsonValue>>;
};

export const useLayout = create<Layout>(() => ({
  sidebarHidden: false,
  treeHidden: false,
  panelEdge: 46,
  treeEdge: 26,
  folded: [],
  projectOrder: [],
  places: [],
  race: null,
  views: {},
}));

let timer: ReturnType<typeof setTimeout> | undefined;

export function restoreLayout(stored: unknown): void {
  useLayout.setState((stored ?? {}) as Partial<Layout>);
  useLayout.subscribe(() => {
    timer ??= setTimeout(saveLayout, SAVE_AFTER_MS);
  });
}

/** Makes these fields of a store outlast a restart. Call it before the layout is restored. */
export function keepInLayout<State extends Record<string, JsonValue>>(
  name: string,
  store: StoreApi<State>,
  fields: (keyof State)[],
): void {
  const stop = useLayout.subscribe(({ views }) => {
    stop();
    store.setState({ ...views[name] } as Partial<State>);
    store.subscribe((state) => {
      const kept = Object.fromEntries(fields.map((field) => [field, state[field]]));
      useLayout.setState((layout) => ({ views: { ...layout.views, [name]: kept } }));
    });
  });
}

export async function saveLayout(): Promise<void> {
  if (timer === undefined) return;
  clearTimeout(timer);
  timer = undefined;
  await call("layout_save", { layout: useLayout.getState() });
}

export function placeIn(threadId: string): Place | undefined {
  return useLayout.getState().places.find(([id]) => id === threadId)?.[1];
}

export function setPlace(threadId: string, place: Place | undefined): void {
  if (!place && !placeIn(threadId)) return;
  const places = useLayout.getState().places.filter(([id]) => id !== threadId);
  if (place) places.push([threadId, place]);
  useLayout.setState({ places: places.slice(-MOST_PLACES) });
}
