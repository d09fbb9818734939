// Taking only some hunks of an edit, or editing it, before it is written.

import { type JSX, useEffect, useState } from "react";
import { create } from "zustand";
import { call, type Decision, type FileDiff } from "../backend";
import { Banner } from "../controls/Banner";
import { Modal, ModalButtons } from "../controls/Modal";
import { useAttempt } from "../controls/useAttempt";
import { DiffView } from "../diff/DiffView";
import { hunksOf } from "../diff/rows";
import { useThread } from "../thread/context";
import { useUnsent } from "../thread/useUnsent";
import { proposalName } from "./unsent";

type Taken = { decisionId: string; hunks: number[]; of: number };

const useTaken = create<{ taken: Taken[] }>(() => ({ taken: [] }));

/** Undefined while all are taken. */
export function useTakenHunks(decisionId: string): Taken | undefined {
  return useTaken(({ taken }) => taken.find((each) => each.decisionId === decisionId && each.hunks.length < each.of));
}

export function HunkChoice({ decisionId, diff }: { decisionId: string; diff: FileDiff }): JSX.Element {
  const of = hunksOf(diff).length;
  const hunks = useTakenHunks(decisionId)?.hunks ?? Array.from({ length: of }, (_, index) => index);
  function toggle(hunk: number): void {
    const now = hunks.includes(hunk) ? hunks.filter((each) => each !== hunk) : [...hunks, hunk];
    useTaken.setState(({ taken }) => ({
      taken: [...taken.filter((each) => each.decisionId !== decisionId).slice(-20), { decisionId, hunks: now, of }],
    }));
  }
  const checkbox = (hunk: number): JSX.Element => (
    <label className="row">
      <input type="checkbox" checked={hunks.includes(hunk)} onChange={() => toggle(hunk)} /> Take hunk {hunk + 1} of{" "}
      {of}
    </label>
  );
  return <DiffView diff={diff} aboveHunk={of > 1 ? checkbox : undefined} isDimmed={(hunk) => !hunks.includes(hunk)} />;
}

/** `of` names the question and the hunks that the text began from. */
type Edited = { text: string; of: string };

type EditorProps = { decision: Decision; optionId: string; onClose: () => void };

export function ProposalEditor({ decision, optionId, onClose }: EditorProps): JSX.Element {
  const asked = { threadId: useThread().id, decisionId: decision.id };
  const hunks = useTakenHunks(decision.id)?.hunks;
  const of = `${decision.id} ${hunks}`;
  const [edited, keep, forget] = useUnsent<Edited | null>(proposalName(decision), null);
  const [proposed, setProposed] = useState<string>();
  const content = edited?.text ?? proposed;
  const { busy, error, attempt } = useAttempt();
  useEffect(() => void attempt(() => call("decision_text", { ...asked, hunks }).then(setProposed)), []);
  const write = (): Promise<void> => attempt(() => call("agent_decide", { ...asked, answer: { optionId, content } }));

  function cancel(): void {
    forget();
    onClose();
  }

  return (
    <Modal title="Edit before it is written" className="proposal" onClose={onClose}>
      <div className="stack">
        <p className="muted">This is the whole file as it will be. The agent is told what you alter.</p>
        <textarea
          className="input mono"
          aria-label="The file's content"
          spellCheck={false}
          wrap="off"
          readOnly={content === undefined}
          value={content ?? ""}
          onChange={(event) => keep({ text: event.target.value, of: edited?.of ?? of })}
        />
        {edited && edited.of !== of && (
          <Banner
            level="warning"
            text="The file or the chosen hunks have changed since you began. Your text lacks that change, and would replace it."
          >
            <button type="button" className="disclosure" onClick={forget}>
              Discard my text and start again
            </button>
          </Banner>
        )}
        {error && <Banner level="error" text={error} />}
        <ModalButtons onCancel={cancel}>
          <button type="button" className="button primary" disabled={busy || content === undefined} onClick={write}>
            Write this
          </button>
        </ModalButtons>
      </div>
    </Modal>
  );
}
