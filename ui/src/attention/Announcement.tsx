import type { JSX } from "react";
import { useAnnouncement } from "./attention";

export function Announcement(): JSX.Element {
  const text = useAnnouncement((state) => state.text);
  return (
    <p className="unseen" role="status" data-testid="announcement">
      {text}
    </p>
  );
}
