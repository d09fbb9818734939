import { Ellipsis } from "lucide-react";
import type { JSX } from "react";
import { baseName } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { useView } from "./context";
import { ThreadMenu } from "./ThreadMenu";

export function Header(): JSX.Element {
  const summary = useView((view) => view.state.summary);
  return (
    <header className="bar">
      <span className="muted clipped crumb" title={summary.cwd}>
        {baseName(summary.cwd)}
      </span>
      <span className="faint">/</span>
      <h1 className="clipped">{summary.title || "New thread"}</h1>
      <span className="spacer" />
      <ThreadMenu thread={summary}>
        <IconButton icon={Ellipsis} label="Thread actions" data-testid="thread-menu" />
      </ThreadMenu>
    </header>
  );
}
