import type { JSX } from "react";
import { spelled } from "./keys";

export function Shortcut({ shortcut }: { shortcut: string }): JSX.Element {
  return <kbd className="keys">{spelled(shortcut)}</kbd>;
}
