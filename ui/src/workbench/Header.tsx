import { Ellipsis, FileDiff, Flag } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { BranchButton } from "../branch/BranchButton";
import { useAction } from "../controls/actions";
import { IconButton } from "../controls/IconButton";
import { useView } from "../thread/context";
import { AddedFolders } from "../threadmenu/AddedFolders";
import { BackToList } from "../threadmenu/BackToList";
import { ThreadMenu } from "../threadmenu/ThreadMenu";
import { showRace } from "../workspace/navigation";
import { CHANGES_KEY, toggleTab } from "../workspace/panel";
import { usePhone } from "../workspace/phone";
import { projectName } from "../workspace/projects";
import { titleOf } from "../workspace/threads";
import { WorktreeButton } from "../worktree/WorktreeButton";

/** Git is not started while the window launches, or for each thread that the user steps past. */
const BRANCH_AFTER_MS = 400;

export function Header(): JSX.Element {
  const summary = useView((view) => view.state.summary);
  const isPhone = usePhone((state) => state.isPhone);
  const { race } = summary;
  const compare = race && (() => showRace(race.id));
  useAction({ id: "race.show", title: "Compare the race's threads" }, compare);
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), BRANCH_AFTER_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <header className="bar">
      {isPhone && <BackToList from={summary.id} />}
      <span className="muted clipped crumb" title={summary.cwd}>
        {projectName(summary.project)}
      </span>
      <span className="faint">/</span>
      <h1 className="clipped">{titleOf(summary)}</h1>
      <span className="spacer" />
      {compare && (
        <button type="button" className="quiet" data-testid="show-race" onClick={compare}>
          <Flag /> Compare
        </button>
      )}
      <AddedFolders />
      <WorktreeButton />
      {isSettled && <BranchButton />}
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
