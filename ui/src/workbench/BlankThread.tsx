import type { JSX } from "react";
import { useLineup } from "../composer/lineup";
import { baseName, visible } from "../controls/format";
import { Logo } from "../controls/Logo";
import { useView } from "../thread/context";
import { useModelTitle } from "../workspace/agents";
import { useProject } from "../workspace/projects";
import { NewWorktree } from "../worktree/NewWorktree";
import { ImportButton } from "./Import";

export function BlankThread(): JSX.Element {
  const { project, model, branch } = useView((view) => view.state.summary);
  const agent = useModelTitle(model);
  const canBranch = useProject(project)?.git && !branch;
  const worksRemotely = useView((view) => view.session.agent.worksRemotely);
  const here = branch ? `in a worktree made from ${baseName(project)}, on ${visible(branch)}` : "in this folder";
  const where = worksRemotely ? "remotely, from what you have pushed" : here;
  const isRace = useLineup().picks !== null;
  const alone = model ? `Write below, and ${agent} starts ${where}.` : `Choose an agent below, and it works ${where}.`;
  return (
    <div className="empty">
      <Logo />
      <h2>What shall we do in {baseName(project)}?</h2>
      <p>{isRace ? "Each agent gets the task in a worktree of its own, and you keep the best." : alone}</p>
      {!isRace && (
        <div className="row wrap">
          {canBranch && <NewWorktree />}
          <ImportButton />
        </div>
      )}
    </div>
  );
}
