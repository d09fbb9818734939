import { Ellipsis, FileDiff } from "lucide-react";
import type { JSX } from "react";
import { IconButton } from "../controls/IconButton";
import { useView } from "../thread/context";
import { ThreadMenu } from "../threadmenu/ThreadMenu";
import { CHANGES_KEY, toggleTab } from "../workspace/panel";
import { projectName } from "../workspace/projects";
import { titleOf } from "../workspace/threads";
import { WorktreeButton } from "../worktree/WorktreeButton";

export function Header(): JSX.Element {
  const summary = useView((view) => view.state.summary);
  return (
    <header className="bar">
      <span className="muted clipped crumb" title={summary.cwd}>
        {projectName(summary.project)}
      </span>
      <span className="faint">/</span>
      <h1 className="clipped">{titleOf(summary)}</h1>
      <span className="spacer" />
      <WorktreeButton />
      <IconButton
        icon={FileDiff}
        label="Changes"
        shortcut={CHANGES_KEY}
        data-testid="changes"
        onClick={() => toggleTab("changes")}
      />
      <ThreadMenu thread={summary}>
        <IconButton icon={Ellipsis} label="Thread actions" data-testid="thread-menu" />
      </ThreadMenu>
    </header>
  );
}
