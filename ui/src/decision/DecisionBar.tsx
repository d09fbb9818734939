// The oldest open question, pinned above the composer. It never takes the keyboard.

import "./decision.css";
import { Hand } from "lucide-react";
import { type JSX, useState } from "react";
import { call, type Decision, type DecisionOption, type Rule } from "../backend";
import { Banner } from "../controls/Banner";
import { plural, visible } from "../controls/format";
import { spelled, useShortcut } from "../controls/keys";
import { ask } from "../controls/Question";
import { useThread, useView } from "../thread/context";
import { ProposalEditor, useTakenHunks } from "./alteration";
import { FormAnswer } from "./FormAnswer";
import { ALLOW, REJECT } from "./shortcuts";

const SEEN_AT_ONCE = { lines: 10, characters: 600 };

type Props = { onShow: (entryId: number) => void };

export function DecisionBar({ onShow }: Props): JSX.Element | null {
  const decisions = useView((view) => view.state.decisions);
  const [first] = decisions;
  if (!first) return null;
  return (
    <section className="decision" aria-label="Waiting for your decision" data-testid="decision">
      <div className="row">
        <Hand className="warn" />
        <button
          type="button"
          className="decision-title"
          title="Show it in the transcript"
          onClick={() => onShow(first.entryId)}
        >
          {visible(first.title)}
        </button>
        {first.outside && <span className="bad small">Outside the project</span>}
        <span className="spacer" />
        {decisions.length > 1 && <span className="muted small">1 of {decisions.length}</span>}
      </div>
      {first.warning && <Banner level="warning" text={first.warning} />}
      <LongCommand entryId={first.entryId} onShow={onShow} />
      {first.form ? (
        <FormAnswer key={first.id} decision={first} form={first.form} />
      ) : (
        <Options key={first.id} decision={first} />
      )}
    </section>
  );
}

/** The transcript shows a long command's end, and padding could push the part that matters out of sight. */
function LongCommand({ entryId, onShow }: Props & { entryId: number }): JSX.Element | null {
  const entry = useView((view) => view.entries.get(entryId));
  const command = (entry?.kind === "tool" && entry.command) || "";
  const lines = command.split("\n").length;
  if (lines <= SEEN_AT_ONCE.lines && command.length <= SEEN_AT_ONCE.characters) return null;
  return (
    <p className="row small warn" data-testid="long-command">
      This command has {lines > SEEN_AT_ONCE.lines ? plural(lines, "line") : plural(command.length, "character")}.
      <button type="button" className="quiet" onClick={() => onShow(entryId)}>
        Read it from the start
      </button>
    </p>
  );
}

function Options({ decision }: { decision: Decision }): JSX.Element {
  const threadId = useThread().id;
  const [reason, setReason] = useState("");
  const [editing, setEditing] = useState(false);
  const taken = useTakenHunks(decision.id);
  const takesNothing = taken?.hunks.length === 0;
  const allow = decision.options.find((option) => option.kind === "allow_once");
  const reject = decision.options.find((option) => option.kind === "reject_once");
  const answer = (option?: DecisionOption): Promise<null> =>
    call("agent_decide", {
      threadId,
      decisionId: decision.id,
      answer: { optionId: option?.id, reason, hunks: taken?.hunks },
    });
  useShortcut(ALLOW, allow && !takesNothing ? () => answer(allow) : undefined);
  useShortcut(REJECT, () => answer(reject));

  function makeRule(rule: Rule): void {
    ask({
      title: {
        command: "Always allow commands that start with…",
        edit: "Always allow edits to…",
        read: "Always allow reading…",
      }[rule.kind],
      body: "This request is allowed now. The rule holds for every agent, until you remove it in Settings.",
      field: { label: "Rule", value: rule.pattern },
      checkbox: "In every project",
      action: "Add rule and allow",
      async run({ text, checked }) {
        await call("rule_add", { rule: { ...rule, pattern: text, project: checked ? null : rule.project } });
        await answer(allow);
      },
    });
  }

  const { rule, alterable } = decision;
  return (
    <div className="row wrap">
      {decision.options.map((option) => (
        <button
          key={option.id}
          type="button"
          className={option === allow ? "button primary" : "button"}
          data-testid="decision-option"
          data-kind={option.kind}
          disabled={takesNothing && option.kind.startsWith("allow")}
          // The second click of a double click would answer the next question unseen.
          onClick={(event) => event.detail < 2 && answer(option)}
        >
          {option === allow && taken ? `Allow ${taken.hunks.length} of ${taken.of} hunks` : visible(option.name)}
          {(option === allow || option === reject) && <kbd>{spelled(option === allow ? ALLOW : REJECT)}</kbd>}
        </button>
      ))}
      {!reject && (
        <button type="button" className="button" onClick={() => answer()}>
          Decline <kbd>{spelled(REJECT)}</kbd>
        </button>
      )}
      {allow && alterable && (
        <button type="button" className="quiet" data-testid="edit-proposal" onClick={() => setEditing(true)}>
          Edit…
        </button>
      )}
      {allow && rule && (
        <button type="button" className="quiet" data-testid="make-rule" onClick={() => makeRule(rule)}>
          Add rule…
        </button>
      )}
      {allow && editing && <ProposalEditor decision={decision} optionId={allow.id} onClose={() => setEditing(false)} />}
      <input
        className="input"
        data-testid="reject-reason"
        aria-label="Reject with a reason"
        placeholder="Or say what to do instead…"
        value={reason}
        onChange={(event) => setReason(event.target.value)}
        onKeyDown={(event) => event.key === "Enter" && reason.trim() && answer(reject)}
      />
    </div>
  );
}
