// The user's allow and deny rules.

import "./rules.css";
import { Trash2 } from "lucide-react";
import { type JSX, type SubmitEvent, useEffect, useState } from "react";
import { call, type Effect, type ListedRule, type Rule, type RuleKind } from "../backend";
import { baseName, visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { useAttempt } from "../controls/useAttempt";
import { useProjects } from "../workspace/projects";
import { FailureBanner, PageFrame } from "./parts";
import { ReadReach } from "./ReadReach";

const KINDS = { command: "commands", edit: "edits to", read: "reads of" };

export function RulesPage(): JSX.Element {
  const projects = useProjects((state) => state.projects);
  const [rules, setRules] = useState<ListedRule[]>([]);
  const [draft, setDraft] = useState<Rule>({ effect: "allow", kind: "command", pattern: "", project: null });
  const { error, attempt } = useAttempt();
  const refresh = (): Promise<void> => call("rules_list", {}).then(setRules);
  useEffect(() => void refresh(), []);
  const change = (fields: Partial<Rule>): void => setDraft({ ...draft, ...fields });

  function add(event: SubmitEvent): void {
    event.preventDefault();
    void attempt(async () => {
      await call("rule_add", { rule: draft });
      change({ pattern: "" });
      await refresh();
    });
  }

  return (
    <PageFrame title="Rules">
      <div className="stack">
        <p className="muted">
          Rules answer for you when any agent asks, and a deny rule wins. They govern what an agent asks for, not what
          it does unasked: that shows in Changes afterwards.
        </p>
        <ul className="settings-list">
          {rules.map((rule) => (
            <RuleItem key={JSON.stringify(rule)} listed={rule} onChanged={refresh} />
          ))}
        </ul>
        <form className="row wrap new-rule" onSubmit={add}>
          <select
            className="input"
            aria-label="Effect"
            value={draft.effect}
            onChange={(event) => change({ effect: event.target.value as Effect })}
          >
            <option value="allow">Allow</option>
            <option value="deny">Deny</option>
          </select>
          <select
            className="input"
            aria-label="What"
            value={draft.kind}
            onChange={(event) => change({ kind: event.target.value as RuleKind })}
          >
            {Object.entries(KINDS).map(([kind, words]) => (
              <option key={kind} value={kind}>
                {words}
              </option>
            ))}
          </select>
          <input
            className="input mono"
            aria-label="Pattern"
            placeholder={draft.kind === "command" ? "git status" : "src/**"}
            value={draft.pattern}
            onChange={(event) => change({ pattern: event.target.value })}
          />
          <select
            className="input"
            aria-label="Where"
            value={draft.project ?? ""}
            onChange={(event) => change({ project: event.target.value || null })}
          >
            <option value="">everywhere</option>
            {projects.map(({ path, name }) => (
              <option key={path} value={path}>
                in {name}
              </option>
            ))}
          </select>
          <button type="submit" className="button">
            Add rule
          </button>
        </form>
        {error && <FailureBanner message={error} />}
        <p className="muted small">
          A command rule matches the first words of each command in a line, so <code>git status</code> does not allow{" "}
          <code>git status; rm x</code>. Paths are written as in <code>.gitignore</code>.
        </p>
        {[...rules, draft].some(({ effect, kind }) => effect === "deny" && kind === "read") && <ReadReach />}
      </div>
    </PageFrame>
  );
}

function RuleItem({ listed, onChanged }: { listed: ListedRule; onChanged: () => Promise<void> }): JSX.Element {
  const { off, confirmable, ...rule } = listed;
  return (
    <li data-testid="rule" data-off={off && true}>
      <div className="row rule">
        <strong className={rule.effect === "allow" ? "good" : "bad"}>
          {rule.effect === "allow" ? "Allow" : "Deny"}
        </strong>
        <span className="muted">{KINDS[rule.kind]}</span>
        <code className="spacer">{visible(rule.pattern)}</code>
        <span className="muted small" title={rule.project ?? undefined}>
          {rule.project ? `in ${baseName(rule.project)}` : "everywhere"}
        </span>
        <IconButton
          icon={Trash2}
          label={`Remove the rule ${rule.pattern}`}
          onClick={() => call("rule_remove", { rule }).then(onChanged)}
        />
      </div>
      {off && (
        <div className="row">
          <p className="warn small spacer">Off. {visible(off)}</p>
          {confirmable && (
            <button type="button" className="button" onClick={() => call("rule_add", { rule }).then(onChanged)}>
              Turn on
            </button>
          )}
        </div>
      )}
    </li>
  );
}
