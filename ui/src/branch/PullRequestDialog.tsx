// Pushes the branch and opens its pull request, drafted from the thread.

import "./branch.css";
import { type JSX, type SubmitEvent, useEffect, useState } from "react";
import { type BranchPosition, call, type GitRefusal, type PullRequestDraft } from "../backend";
import { Banner } from "../controls/Banner";
import { CopyButton } from "../controls/CopyButton";
import { plural, visible } from "../controls/format";
import { matches } from "../controls/keys";
import { Modal, ModalButtons } from "../controls/Modal";
import { useAttempt } from "../controls/useAttempt";
import { useThread } from "../thread/context";
import { useUnsent } from "../thread/useUnsent";
import { usePanel } from "../workspace/panel";
import { closeDialog } from "../workspace/requests";
import { Refused } from "./Refused";
import { suggestedBranch } from "./startBranch";
import { followGit, usePosition } from "./usePosition";
import { useOpened } from "./usePullRequest";

export function PullRequestDialog(): JSX.Element | null {
  const threadId = useThread().id;
  const { position } = usePosition();
  const [read, setRead] = useState<{ drafted: PullRequestDraft; uncommitted: number }>();
  const { error, attempt } = useAttempt();
  async function load(): Promise<void> {
    const [drafted, plan] = await Promise.all([
      call("pull_request_preview", { threadId }),
      call("commit_preview", { threadId }),
    ]);
    setRead({ drafted, uncommitted: plan.files.length });
  }
  useEffect(() => void attempt(load), []);
  if (!error && !(position && read)) return null;
  return (
    <Modal title="Open a pull request" className="wide pull-dialog" onClose={closeDialog}>
      {position && read ? <Form position={position} {...read} /> : <Banner level="error" text={error ?? ""} />}
    </Modal>
  );
}

type FormProps = { position: BranchPosition; drafted: PullRequestDraft; uncommitted: number };

function Form({ position: { branch, remote, base }, drafted, uncommitted }: FormProps): JSX.Element {
  const thread = useThread();
  const threadId = thread.id;
  const [draft, keep, forget] = useUnsent("pull request", drafted);
  const [isDraft, setIsDraft] = useState(false);
  const [newBranch, setNewBranch] = useState(() => suggestedBranch(thread));
  const [refusal, setRefusal] = useState<GitRefusal>();
  const [pushed, setPushed] = useState<{ page: string | null }>();
  const { busy, error, attempt } = useAttempt();
  const needsBranch = branch === null || branch === draft.base.trim();

  async function open(): Promise<void> {
    setRefusal(undefined);
    if (needsBranch) await call("branch_start", { threadId, name: newBranch }).finally(followGit);
    const outcome = await call("pull_request_create", { threadId, ...draft, draft: isDraft }).finally(followGit);
    if (outcome.type === "refused") return setRefusal(outcome);
    if (outcome.type === "pushed") {
      setPushed(outcome);
      return void (outcome.page && (await call("open_link", { url: outcome.page })));
    }
    dismiss();
    useOpened.setState((count) => count + 1, true);
    usePanel.setState({ tab: "branch" });
  }

  function dismiss(): void {
    forget();
    closeDialog();
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (!busy) void attempt(open);
  }

  if (pushed)
    return <Pushed page={pushed.page} text={`${draft.title}\n\n${draft.body}`} error={error} onDone={dismiss} />;
  return (
    <form
      className="stack"
      onSubmit={submit}
      onKeyDown={(event) => matches(event.nativeEvent, "Mod+Enter") && event.currentTarget.requestSubmit()}
    >
      <input
        className="input"
        aria-label="Title"
        placeholder="Title"
        required
        value={draft.title}
        onChange={(event) => keep({ ...draft, title: event.target.value })}
      />
      <textarea
        className="input"
        aria-label="Description"
        placeholder="Description"
        rows={9}
        value={draft.body}
        onChange={(event) => keep({ ...draft, body: event.target.value })}
      />
      <div className="row wrap pull-branches">
        {needsBranch ? (
          <label className="row">
            From a new branch
            <input
              className="input mono"
              required
              spellCheck={false}
              value={newBranch}
              onChange={(event) => setNewBranch(event.target.value)}
            />
          </label>
        ) : (
          <span className="clipped">
            From <code>{visible(branch)}</code>
          </span>
        )}
        <label className="row">
          into
          <input
            className="input mono"
            required
            spellCheck={false}
            value={draft.base}
            onChange={(event) => keep({ ...draft, base: event.target.value })}
          />
        </label>
        <span className="spacer" />
        <label className="row">
          <input type="checkbox" checked={isDraft} onChange={(event) => setIsDraft(event.target.checked)} /> As a draft
        </label>
      </div>
      {base?.ahead === 0 && <Banner level="warning" text={`The branch has no commit that ${base.name} lacks.`} />}
      {uncommitted > 0 && (
        <Banner
          level="warning"
          text={`This thread has uncommitted changes in ${plural(uncommitted, "file")}, which stay out.`}
        />
      )}
      {refusal && <Refused refusal={refusal} what="push" onSent={closeDialog} />}
      {error && <Banner level="error" text={error} />}
      <ModalButtons onCancel={dismiss}>
        <button type="submit" className="button primary" disabled={busy}>
          {busy ? "Pushing…" : `Push${remote ? ` to ${visible(remote)}` : ""} and open`}
        </button>
      </ModalButtons>
    </form>
  );
}

type PushedProps = { page: string | null; text: string; error: string | null; onDone: () => void };

function Pushed({ page, text, error, onDone }: PushedProps): JSX.Element {
  const next = page
    ? "Tiller opens pull requests itself only on GitHub, with gh installed and signed in, so go on in the browser."
    : "Its remote is on no forge that Tiller can open a pull request at.";
  return (
    <div className="stack">
      <p role="status">The branch is pushed. {next}</p>
      {page && (
        <pre className="output" data-testid="compare-page">
          {page}
        </pre>
      )}
      {error && <Banner level="error" text={error} />}
      <div className="row end">
        <CopyButton text={text} label="Copy the title and description" />
        {page && (
          <button type="button" className="button" onClick={() => call("open_link", { url: page })}>
            Open the page
          </button>
        )}
        <button type="button" className="button primary" onClick={onDone}>
          Done
        </button>
      </div>
    </div>
  );
}
