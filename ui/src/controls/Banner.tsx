import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { JSX, ReactNode } from "react";
import type { NoticeLevel } from "../backend";
import { visible } from "./format";

const ICONS = { info: Info, warning: TriangleAlert, error: CircleAlert };

type Props = { level: NoticeLevel; text: string; children?: ReactNode };

export function Banner({ level, text, children }: Props): JSX.Element {
  const Icon = ICONS[level];
  return (
    <div className="banner" data-level={level} data-testid="banner">
      <Icon />
      <div>
        <p>{visible(text)}</p>
        {children}
      </div>
    </div>
  );
}
