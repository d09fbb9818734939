// In the header: the branch, how far it is from its base, and its pull request as last seen.

import "./button.css";
import { GitBranch, GitPullRequest } from "lucide-react";
import type { JSX } from "react";
import { call } from "../backend";
import { plural, visible } from "../controls/format";
import { usePolled } from "../controls/usePolled";
import { useThread, useView } from "../thread/context";
import { toggleTab, usePanel } from "../workspace/panel";
import { CHECK_LOOKS, isOpen, STATES, worstCheck } from "./pullRequest";
import { useGitRevision, usePosition } from "./usePosition";

const BESIDE_GIT_EVERY_MS = 3000;

export function BranchButton(): JSX.Element | null {
  const threadId = useThread().id;
  const hasWorktree = useView((view) => view.state.summary.branch !== null);
  const mayUseGit = usePanel(({ tab }) => tab === "terminals" || tab === "branch");
  // The Branch tab tells of an error.
  const { position } = usePosition(mayUseGit ? BESIDE_GIT_EVERY_MS : undefined);
  const { value: pull } = usePolled(
    async () => (position?.pushed ? call("pull_request_status", { threadId, freshness: "known" }) : null),
    `${position?.branch} ${position?.pushed?.name} ${useGitRevision()}`,
  );
  if (!position) return null;
  const { branch, head, base, operation } = position;
  const name = visible(branch ?? `detached at ${head}`);
  const { ahead = 0, behind = 0 } = base ?? {};
  if (hasWorktree && branch && !ahead && !behind && !pull && !operation) return null;
  const distance = base ? `, ${plural(ahead, "commit")} ahead of ${visible(base.name)} and ${behind} behind` : "";
  const worst = pull && isOpen(pull) && worstCheck(pull);
  const request = pull
    ? `. Pull request ${pull.number}: ${STATES[pull.state]}${worst ? `, checks: ${worst}` : ""}`
    : "";
  return (
    <button
      type="button"
      className="quiet branch-button"
      data-testid="git-branch"
      title={name + distance + request}
      onClick={() => toggleTab("branch")}
    >
      <span className="unseen">Branch</span>
      {!(hasWorktree && branch) && (
        <>
          <GitBranch />
          <span className="clipped branch-name">{name}</span>
        </>
      )}
      {ahead > 0 && <span>↑{ahead}</span>}
      {behind > 0 && <span>↓{behind}</span>}
      {operation && <span className="warn">{operation}</span>}
      {pull && (
        <>
          <GitPullRequest className={`pull ${worst ? CHECK_LOOKS[worst].tone : ""}`} />
          <span>
            #{pull.number}
            {!isOpen(pull) && ` ${pull.state}`}
          </span>
        </>
      )}
    </button>
  );
}
