// The project's setup command in a worktree: the offer to trust it, and its output while it runs.

import "./worktree.css";
import { LoaderCircle } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { call, type ProjectFile, type SetupStatus } from "../backend";
import { useAction } from "../controls/actions";
import { Banner } from "../controls/Banner";
import { visible } from "../controls/format";
import { useAttempt } from "../controls/useAttempt";
import { whileWanted } from "../controls/whileWanted";
import { CommandOutput } from "../terminal/CommandOutput";
import { useOutput } from "../terminal/useOutput";
import { useThread, useView } from "../thread/context";
import { focusComposer } from "../thread/focus";
import { followSetup, needsUser, offerSetup, runSetup, useSetupOffers } from "./setupOffers";

export function Setup(): JSX.Element | null {
  const cwd = useView(({ state: { summary } }) => (summary.branch === null ? null : summary.cwd));
  return cwd === null ? null : <InWorktree key={cwd} />;
}

function InWorktree(): JSX.Element | null {
  const threadId = useThread().id;
  const isOffered = useSetupOffers((state) => state.offeredIn.includes(threadId));
  const revision = useSetupOffers((state) => state.revision);
  const [status, setStatus] = useState<SetupStatus>();
  useEffect(() => whileWanted(call("setup_status", { threadId }), setStatus), [threadId, revision]);
  useAction({ id: "worktree.setup", title: "Run the project's setup in the worktree" }, () => runSetup(threadId));

  if (status?.running) return <Running line={status.running} />;
  return status && isOffered && needsUser(status.file) ? <Offer file={status.file} /> : null;
}

function Offer({ file }: { file: ProjectFile }): JSX.Element {
  const { id: threadId, project } = useView((view) => view.state.summary);
  const { busy, error, attempt } = useAttempt();

  function dismiss(): void {
    offerSetup(threadId, false);
    focusComposer();
  }

  async function trustAndRun(): Promise<void> {
    try {
      await call("project_trust", { project, digest: file.digest });
      await call("setup_run", { threadId });
      dismiss();
    } finally {
      followSetup();
    }
  }

  if (file.problem !== null) {
    return (
      <Banner level="warning" text={`The setup was not run. ${file.problem}`}>
        <div className="row">
          <button type="button" className="button" onClick={() => runSetup(threadId)}>
            Try again
          </button>
          <button type="button" className="quiet" onClick={dismiss}>
            Not now
          </button>
        </div>
      </Banner>
    );
  }
  return (
    <section className="card setup" aria-label="The project's setup" data-testid="setup-offer">
      <div className="step">
        <span className="label">Run the project's setup in this worktree?</span>
        <span className="mono small clipped">.tiller/project.json</span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard */}
      <pre className="output setup-line" tabIndex={0}>
        {visible(file.setup ?? "")}
      </pre>
      {file.check && <pre className="output">Its check is trusted with it: {visible(file.check)}</pre>}
      {error && <Banner level="error" text={error} />}
      <div className="row wrap setup-answers">
        <span className="muted small spacer">Once trusted, it runs in every new worktree until the file changes.</span>
        <button type="button" className="button" onClick={dismiss}>
          Not now
        </button>
        <button type="button" className="button primary" disabled={busy} onClick={() => attempt(trustAndRun)}>
          Trust and run
        </button>
      </div>
    </section>
  );
}

function Running({ line }: { line: string }): JSX.Element {
  const threadId = useThread().id;
  const { screen, error } = useOutput((from) => call("setup_read", { threadId, from }), followSetup);
  return (
    <section className="card setup" aria-label="The project's setup" data-testid="setup">
      <div className="step">
        <LoaderCircle className="spin" />
        <span className="label">Setting up</span>
        <span className="mono clipped" title={visible(line)}>
          {visible(line)}
        </span>
        <span className="spacer" />
        <span className="status">Messages wait for it</span>
        <button type="button" className="quiet" onClick={() => call("setup_stop", { threadId })}>
          Stop the setup
        </button>
      </div>
      {screen.text && <CommandOutput screen={screen} />}
      {error && <Banner level="error" text={error} />}
    </section>
  );
}
