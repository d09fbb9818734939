import type { JSX } from "react";
import { WINDOW_ANNOUNCES } from "../backend/platform";
import { useAnnouncement } from "./announcements";

export function Announcement(): JSX.Element {
  const { text, count } = useAnnouncement();
  return (
    <p className="unseen" role="status" aria-live={WINDOW_ANNOUNCES ? "off" : "polite"} data-testid="announcement">
      <span key={count}>{text}</span>
    </p>
  );
}
