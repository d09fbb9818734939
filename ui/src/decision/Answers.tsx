// The ways to answer a request. Allow and Reject keep their words and places, whatever the agent calls its options.

import { type JSX, useState } from "react";
import { call, type Decision, type DecisionOption } from "../backend";
import { visible } from "../controls/format";
import { spelled, useShortcut } from "../controls/keys";
import { inform } from "../controls/toasts";
import { useThread, useView } from "../thread/context";
import { focusComposer } from "../thread/focus";
import { useUnsent } from "../thread/useUnsent";
import { ProposalEditor, useTakenHunks } from "./alteration";
import { offerRule } from "./offerRule";
import { ALLOW, REJECT } from "./shortcuts";
import { proposalName, reasonName } from "./unsent";

type Props = {
  decision: Decision;
  mayAllow: boolean;
  mayReject: boolean;
  /** Uncovers the question. True if it was covered, and what the user did then counts as no answer. */
  bringIntoView: () => boolean;
  /** Given while more has to be read before allowing. The key that allows does this instead. */
  onReadOn?: () => void;
};

export function Answers({ decision, mayAllow, mayReject, bringIntoView, onReadOn }: Props): JSX.Element {
  const thread = useThread();
  const threadId = thread.id;
  const [reason, setReason, forgetReason] = useUnsent(reasonName(decision), "");
  const [edited] = useUnsent(proposalName(decision), null);
  const [editing, setEditing] = useState(false);
  const [isSent, setSent] = useState(false);
  const taken = useTakenHunks(decision.id);
  const model = useView((view) => view.state.summary.model);
  const { options, rule, denyRule, alterable } = decision;
  const allow = options.find((option) => option.kind === "allow_once");
  const reject = options.find((option) => option.kind === "reject_once");
  const others = options.filter((option) => option !== allow && option !== reject);
  const canAllow = mayAllow && !isSent && taken?.hunks.length !== 0;
  const canReject = mayReject && !isSent;
  // Without an option the request is declined.
  const rejects = (option?: DecisionOption): boolean => !option || option.kind.startsWith("reject");
  const canChoose = (option?: DecisionOption): boolean => (rejects(option) ? canReject : canAllow);

  async function send(option?: DecisionOption, said = ""): Promise<void> {
    if (document.activeElement?.closest(".decision")) focusComposer();
    setSent(true);
    if (said) forgetReason();
    try {
      const answer = { optionId: option?.id, reason: said, hunks: taken?.hunks };
      await call("agent_decide", { threadId, decisionId: decision.id, answer });
    } catch (error) {
      setSent(false);
      if (said) setReason(said);
      await thread.load();
      if (thread.view.getState().state.decisions.some(({ id }) => id === decision.id)) throw error;
      // Another client was quicker, or this very answer got through before the link broke.
      inform("That question was closed already. The conversation shows how.");
    }
  }

  async function choose(option?: DecisionOption): Promise<void> {
    if (!bringIntoView() && canChoose(option)) await send(option, rejects(option) ? reason : "");
  }

  useShortcut(ALLOW, allow && (() => (onReadOn ? bringIntoView() || onReadOn() : choose(allow))));
  useShortcut(REJECT, () => choose(reject));

  // "Yes" needs no repeating, but "Yes, and approve each edit" or one choice among several does.
  const isPlain = allow?.name === "Allow" && reject?.name === "Reject";
  const isNameTelling = (decision.subject === "other" && !isPlain) || others.some(({ kind }) => kind.endsWith("once"));
  return (
    <>
      {isNameTelling && (
        <p className="muted small" data-testid="option-names">
          {allow && `Allow answers “${visible(allow.name)}”. `}
          {reject && `Reject answers “${visible(reject.name)}”.`}
        </p>
      )}
      <div className="row answers">
        <button
          type="button"
          className={reason.trim() ? "button" : "button primary"}
          data-testid="decision-option"
          data-kind="allow_once"
          title={allow ? visible(allow.name) : "The agent offers no way to allow this only once."}
          disabled={!allow || !canAllow}
          onClick={() => choose(allow)}
        >
          {taken ? `Allow ${taken.hunks.length} of ${taken.of} hunks` : "Allow"} <kbd>{spelled(ALLOW)}</kbd>
        </button>
        <button
          type="button"
          className={reason.trim() ? "button primary" : "button"}
          data-testid="decision-option"
          data-kind="reject_once"
          title={reject && visible(reject.name)}
          disabled={!canReject}
          onClick={() => choose(reject)}
        >
          Reject <kbd>{spelled(REJECT)}</kbd>
        </button>
        <input
          className="input"
          data-testid="reject-reason"
          aria-label="Reject with a reason"
          enterKeyHint="send"
          placeholder="Or say what to do instead…"
          value={reason}
          onChange={(event) => setReason(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.nativeEvent.isComposing || !reason.trim()) return;
            // The focus moves to the composer, which would get the line end.
            event.preventDefault();
            void choose(reject);
          }}
        />
        <div className="row wrap other-answers">
          {others.map((option) => (
            <button
              key={option.id}
              type="button"
              className="button"
              data-testid="decision-option"
              data-kind={option.kind}
              disabled={!canChoose(option)}
              onClick={() => choose(option)}
            >
              {visible(option.name)}
            </button>
          ))}
          <span className="row">
            {allow && alterable && (
              <button
                type="button"
                className="quiet"
                data-testid="edit-proposal"
                disabled={!canReject}
                onClick={() => setEditing(true)}
              >
                {edited ? "Go on editing…" : "Edit…"}
              </button>
            )}
            {allow && rule && (
              <button
                type="button"
                className="quiet"
                data-testid="make-rule"
                title="Add a rule that allows this and its like"
                // A rule would write the hunks that were left out too.
                disabled={!canAllow || taken !== undefined}
                onClick={() => bringIntoView() || offerRule(rule, model, () => send(allow))}
              >
                Always allow…
              </button>
            )}
            {denyRule && (
              <button
                type="button"
                className="quiet"
                data-testid="make-deny-rule"
                title="Add a rule that rejects this and its like"
                disabled={!canReject}
                onClick={() => bringIntoView() || offerRule(denyRule, model, () => send(reject))}
              >
                Always reject…
              </button>
            )}
          </span>
        </div>
      </div>
      {allow && editing && <ProposalEditor decision={decision} optionId={allow.id} onClose={() => setEditing(false)} />}
    </>
  );
}
