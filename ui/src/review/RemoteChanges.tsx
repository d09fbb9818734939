// The branch that an agent has pushed from elsewhere. The folder does not have its changes.

import { GitBranch, GitPullRequest, RefreshCw } from "lucide-react";
import { type JSX, type ReactNode, useEffect, useState } from "react";
import { call, messageOf, type RemoteBranch } from "../backend";
import { Banner } from "../controls/Banner";
import { CopyButton } from "../controls/CopyButton";
import { visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { useIsIdle, useThread, useView } from "../thread/context";

/** `children` lists the files, and is told how many fetches have ended. */
type Props = { children: (fetches: number) => ReactNode };

export function RemoteChanges({ children }: Props): JSX.Element {
  const branch = useView((view) => view.state.remoteBranch);
  const isIdle = useIsIdle();
  if (branch) return <Fetched branch={branch}>{children}</Fetched>;
  return (
    <div className="empty">
      <h2>{isIdle ? "No changes" : "No changes yet"}</h2>
      <p>This agent works on a clone of its own. The branch that it pushes shows here when a turn ends.</p>
    </div>
  );
}

function Fetched({ branch: { name, start, pullRequest }, children }: Props & { branch: RemoteBranch }): JSX.Element {
  const threadId = useThread().id;
  const isIdle = useIsIdle();
  const [asked, setAsked] = useState(0);
  const [{ fetches, failure }, setFetched] = useState({ fetches: 0, failure: "" });
  const [isFetching, setIsFetching] = useState(true);
  useEffect(() => {
    let isWanted = true;
    setIsFetching(true);
    void call("changes_fetch", { threadId })
      .then(() => "", messageOf)
      .then((failure) => {
        if (!isWanted) return;
        setFetched(({ fetches }) => ({ fetches: fetches + 1, failure }));
        setIsFetching(false);
      });
    return () => {
      isWanted = false;
    };
  }, [threadId, name, isIdle, asked]);

  const tracking = `${start.remote}/${name}`;
  return (
    <>
      <div className="row changes-bar remote-branch" data-testid="remote-branch">
        <GitBranch />
        <span className="clipped" title={visible(tracking)}>
          {visible(tracking)}
        </span>
        <CopyButton text={tracking} label="Copy the branch’s name" />
        <span className="spacer" />
        <span className="muted small clipped">from {visible(start.branch)}</span>
        {pullRequest && (
          <IconButton
            icon={GitPullRequest}
            label="Open the pull request"
            onClick={() => call("open_link", { url: pullRequest })}
          />
        )}
        <IconButton icon={RefreshCw} label="Fetch again" aria-busy={isFetching} onClick={() => setAsked(asked + 1)} />
      </div>
      <p className="row changes-bar muted small">
        These are not in your folder until you merge this branch, or switch to it.
      </p>
      {failure && <Banner level="warning" text={failure} />}
      {children(fetches)}
    </>
  );
}
