import { GitBranchPlus, LoaderCircle } from "lucide-react";
import type { JSX } from "react";
import { call } from "../backend";
import { Banner } from "../controls/Banner";
import { baseName } from "../controls/format";
import { Logo } from "../controls/Logo";
import { useAttempt } from "../controls/useAttempt";
import { useView } from "../thread/context";
import { focusComposer } from "../thread/focus";
import { useModelTitle } from "../workspace/agents";
import { useProject } from "../workspace/projects";
import { ImportButton } from "./Import";

export function BlankThread(): JSX.Element {
  const { id: threadId, project, model, branch } = useView((view) => view.state.summary);
  const agent = useModelTitle(model);
  const canBranch = useProject(project)?.git && !branch;
  const { busy, error, attempt } = useAttempt();
  const where = branch ? "in a worktree made from your last commit" : "in this folder";
  return (
    <div className="empty">
      <Logo />
      <h2>What shall we do in {baseName(project)}?</h2>
      <p>{model ? `Write below, and ${agent} starts ${where}.` : `Choose an agent below, and it works ${where}.`}</p>
      <div className="row wrap">
        {canBranch && (
          <button
            type="button"
            className="quiet"
            title="A checkout and branch of its own, so that it cannot disturb you or other threads"
            disabled={busy}
            onClick={() => attempt(() => call("worktree_create", { threadId }).then(focusComposer))}
          >
            {busy ? <LoaderCircle className="spin" /> : <GitBranchPlus />} Work in a worktree
          </button>
        )}
        <ImportButton />
      </div>
      {error && <Banner level="error" text={error} />}
    </div>
  );
}
