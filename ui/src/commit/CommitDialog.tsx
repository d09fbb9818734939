// Commits the thread's changes, by file or hunk.

import "./commit.css";
import { type JSX, type KeyboardEvent, useState } from "react";
import { type BranchPosition, type CommitFile, type CommitPlan, call, type GitRefusal } from "../backend";
import { isTouch } from "../backend/platform";
import { Refused } from "../branch/Refused";
import { suggestedBranch } from "../branch/startBranch";
import { followGit, useGitRevision, usePosition } from "../branch/usePosition";
import { Banner } from "../controls/Banner";
import { plural, visible } from "../controls/format";
import { matches, spelled } from "../controls/keys";
import { Modal, ModalButtons } from "../controls/Modal";
import { inform, tell } from "../controls/toasts";
import { useAttempt } from "../controls/useAttempt";
import { usePolled } from "../controls/usePolled";
import { useIsIdle, useRestingVersion, useThread } from "../thread/context";
import { useUnsent } from "../thread/useUnsent";
import { closeDialog } from "../workspace/requests";
import { Assurances } from "./Assurances";
import { asChosen, type Choice, pickOf, withFile, withHunkToggled, withOthersEdits } from "./choice";
import { FileToCommit } from "./FileToCommit";

const COMMIT = "Mod+Enter";
const LISTED_AT_ONCE = 200;

export function CommitDialog(): JSX.Element {
  const threadId = useThread().id;
  const { position } = usePosition();
  const version = `${useRestingVersion()} ${useGitRevision()}`;
  const { value: plan, error } = usePolled(() => call("commit_preview", { threadId }), version);
  return (
    <Modal title="Commit this thread's changes" className="commit" onClose={closeDialog}>
      {error && <Banner level="error" text={error} />}
      {!error && !plan && <p className="muted">Comparing with the last commit…</p>}
      {plan?.obstacle && <Banner level="error" text={plan.obstacle} />}
      {plan?.files.length === 0 && !plan.obstacle && <p className="muted">This thread has no uncommitted changes.</p>}
      {plan?.files.length === 0 && <LeftOut plan={plan} />}
      {plan && plan.files.length > 0 && <Form plan={plan} position={position} />}
    </Modal>
  );
}

function Form({ plan, position }: { plan: CommitPlan; position: BranchPosition | null | undefined }): JSX.Element {
  const thread = useThread();
  const threadId = thread.id;
  const isIdle = useIsIdle();
  const [message, keepMessage, forgetMessage] = useUnsent("commit message", plan.message);
  const [choice, setChoice, forgetChoice] = useUnsent<Choice>("commit choice", {});
  const [read, setRead] = useState<string[]>([]);
  const [newBranch, setNewBranch] = useState<string | null>(null);
  const [listed, setListed] = useState(LISTED_AT_ONCE);
  const [refusal, setRefusal] = useState<GitRefusal>();
  const { busy, error, attempt } = useAttempt();
  const files = plan.files.map((file): CommitFile => (read.includes(file.id) ? { ...file, sight: "seen" } : file));
  const chosen = files.filter((file) => pickOf(choice, file).hunks.length > 0);
  const isAll = files.every((file) => {
    const { id, hunks } = pickOf(choice, file);
    return id === (file.idAsOnDisk ?? file.id) && hunks.length === asChosen(choice, file).cautions.length;
  });
  const mayCommit = !busy && isIdle && !plan.obstacle && chosen.length > 0 && message.trim() !== "";

  async function commit(): Promise<void> {
    setRefusal(undefined);
    if (newBranch !== null) {
      await call("branch_start", { threadId, name: newBranch });
      setNewBranch(null);
      inform(`You are now on the new branch ${newBranch}.`);
    }
    const picks = chosen.map((file) => pickOf(choice, file));
    const outcome = await call("commit_create", { threadId, message, files: picks }).finally(followGit);
    if (outcome.type === "refused") return setRefusal(outcome);
    dismiss();
    if (outcome.notes.length > 0) tell(`Committed as ${outcome.id}. ${outcome.notes.join(" ")}`);
    else inform(`Committed as ${outcome.id}.`);
  }

  function dismiss(): void {
    forgetMessage();
    forgetChoice();
    closeDialog();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (matches(event.nativeEvent, COMMIT) && mayCommit) void attempt(commit);
  }

  return (
    <form className="stack" onKeyDown={onKeyDown} onSubmit={(event) => event.preventDefault()}>
      <textarea
        className="input"
        aria-label="Commit message"
        placeholder="Commit message"
        rows={4}
        // biome-ignore lint/a11y/noAutofocus: the dialog opens before its form is there
        autoFocus={!isTouch()}
        value={message}
        onChange={(event) => keepMessage(event.target.value)}
      />
      <div className="commit-files">
        {files.slice(0, listed).map((file) => (
          <FileToCommit
            key={file.id}
            file={asChosen(choice, file)}
            hunks={pickOf(choice, file).hunks}
            onChoose={(isChosen) => setChoice(withFile(choice, files, file, isChosen))}
            onOthersEdits={(isChosen) => setChoice(withOthersEdits(choice, file, isChosen))}
            onRead={() => setRead((ids) => [...ids, file.id])}
            onToggleHunk={(hunk) => setChoice(withHunkToggled(choice, file, hunk))}
          />
        ))}
        {plan.files.length > listed && (
          <button type="button" className="quiet" onClick={() => setListed(listed + LISTED_AT_ONCE)}>
            Show more of the {plural(plan.files.length - listed, "other file")}
          </button>
        )}
      </div>
      <LeftOut plan={plan} />
      {chosen.length > 0 && <Assurances files={chosen} isAll={isAll} />}
      {position && !position.branch && newBranch === null && (
        <Banner
          level="warning"
          text="The head is detached, so this commit will be on no branch unless you start one."
        />
      )}
      {!isIdle && <Banner level="info" text="A turn is running. You can commit once it has ended." />}
      {refusal && <Refused refusal={refusal} what="commit" onSent={closeDialog} />}
      {error && <Banner level="error" text={error} />}
      <div className="row wrap commit-foot">
        <label className="row">
          <input
            type="checkbox"
            checked={newBranch !== null}
            onChange={(event) => setNewBranch(event.target.checked ? suggestedBranch(thread) : null)}
          />
          On a new branch
        </label>
        {newBranch !== null && (
          <input
            className="input mono"
            aria-label="The new branch's name"
            spellCheck={false}
            value={newBranch}
            onChange={(event) => setNewBranch(event.target.value)}
          />
        )}
        <span className="spacer" />
        <ModalButtons onCancel={dismiss}>
          <button
            type="button"
            className="button primary"
            data-testid="confirm-commit"
            title={spelled(COMMIT)}
            disabled={!mayCommit}
            onClick={() => attempt(commit)}
          >
            {busy ? "Committing…" : `Commit ${plural(chosen.length, "file")}`}
            {!busy && newBranch === null && position?.branch && ` to ${visible(position.branch)}`}
          </button>
        </ModalButtons>
      </div>
    </form>
  );
}

function LeftOut({ plan: { leftOut } }: { plan: CommitPlan }): JSX.Element | null {
  if (leftOut.length === 0) return null;
  return (
    <details className="muted small">
      <summary>{plural(leftOut.length, "file")} cannot be committed</summary>
      <pre className="output">{visible(leftOut.join("\n"))}</pre>
    </details>
  );
}
