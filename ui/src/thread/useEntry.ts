import { useEffect } from "react";
import type { Entry } from "../backend";
import { useThread, useView } from "./context";

/** An entry, which is read if need be and stays loaded while the component is mounted. */
export function useEntry(id: number): Entry | undefined {
  const thread = useThread();
  const entry = useView((view) => view.entries.get(id));
  const epoch = useView((view) => view.epoch);
  useEffect(() => thread.hold(id), [thread, id]);
  useEffect(() => {
    if (!entry && epoch > 0) thread.want(id);
  }, [thread, id, entry, epoch]);
  return entry;
}
