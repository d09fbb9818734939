import type { LucideIcon } from "lucide-react";
import type { ComponentProps, JSX } from "react";
import { spelled } from "./keys";

type Props = ComponentProps<"button"> & { icon: LucideIcon; label: string; shortcut?: string };

export function IconButton({ icon: Icon, label, shortcut, className = "", ...button }: Props): JSX.Element {
  const title = shortcut ? `${label} (${spelled(shortcut)})` : label;
  return (
    <button type="button" className={`icon-button ${className}`} aria-label={label} title={title} {...button}>
      <Icon />
    </button>
  );
}
