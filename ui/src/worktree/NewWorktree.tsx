// Giving a new thread a worktree: at once, or after choosing what it starts from.

import "./worktree.css";
import { GitBranchPlus, LoaderCircle } from "lucide-react";
import { type JSX, type SubmitEvent, useEffect, useState } from "react";
import { type Branches, call } from "../backend";
import { useAction } from "../controls/actions";
import { Banner } from "../controls/Banner";
import { visible } from "../controls/format";
import { Modal, ModalButtons } from "../controls/Modal";
import { useAttempt } from "../controls/useAttempt";
import { useThread } from "../thread/context";
import { focusComposer } from "../thread/focus";
import { createWorktree } from "./commands";

export function NewWorktree(): JSX.Element {
  const threadId = useThread().id;
  const { busy, error, attempt } = useAttempt();
  const [isChoosing, setChoosing] = useState(false);
  useAction({ id: "worktree.options", title: "Work in a worktree, from a chosen branch…" }, () => setChoosing(true));
  return (
    <>
      <button
        type="button"
        className="quiet"
        title="A checkout and branch of its own, so that it cannot disturb you or other threads"
        disabled={busy}
        onClick={() => attempt(() => createWorktree(threadId).then(focusComposer))}
      >
        {busy ? <LoaderCircle className="spin" /> : <GitBranchPlus />} Work in a worktree
      </button>
      <button type="button" className="quiet" disabled={busy} onClick={() => setChoosing(true)}>
        Worktree options…
      </button>
      {error && (
        <div className="worktree-failure">
          <Banner level="error" text={error} />
        </div>
      )}
      {isChoosing && <Options onClose={() => setChoosing(false)} />}
    </>
  );
}

function Options({ onClose }: { onClose: () => void }): JSX.Element {
  const threadId = useThread().id;
  const [branches, setBranches] = useState<Branches>();
  /** Empty for where the project is now. */
  const [base, setBase] = useState("");
  const [branch, setBranch] = useState("");
  const [withChanges, setWithChanges] = useState(false);
  const { busy, error, attempt } = useAttempt();
  useEffect(() => void attempt(() => call("worktree_branches", { threadId }).then(setBranches)), []);

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const start = { base, branch, withChanges: withChanges && base === "" };
    void attempt(() => createWorktree(threadId, start).then(onClose).then(focusComposer));
  }

  return (
    <Modal title="Work in a worktree" onClose={onClose}>
      <form className="stack worktree-options" onSubmit={submit}>
        <label>
          Start from
          <select className="input" name="base" value={base} onChange={(event) => setBase(event.target.value)}>
            <option value="">{branches?.current ? `${visible(branches.current)} (current)` : "The last commit"}</option>
            {branches?.all
              .filter((name) => name !== branches.current)
              .map((name) => (
                <option key={name} value={name}>
                  {visible(name)}
                </option>
              ))}
          </select>
        </label>
        <label>
          New branch
          <input
            className="input"
            name="branch"
            placeholder="tiller/…"
            spellCheck={false}
            autoComplete="off"
            autoCapitalize="off"
            value={branch}
            onChange={(event) => setBranch(event.target.value)}
          />
        </label>
        <label className="row" title={base === "" ? undefined : "They can only come along from the current branch"}>
          <input
            type="checkbox"
            name="withChanges"
            disabled={base !== ""}
            checked={withChanges && base === ""}
            onChange={(event) => setWithChanges(event.target.checked)}
          />
          <span className={base === "" ? undefined : "faint"}>Include my uncommitted changes</span>
        </label>
        {error && <Banner level="error" text={error} />}
        <ModalButtons onCancel={onClose}>
          <button type="submit" className="button primary" disabled={busy}>
            {busy && branches && <LoaderCircle className="spin" />} Create
          </button>
        </ModalButtons>
      </form>
    </Modal>
  );
}
