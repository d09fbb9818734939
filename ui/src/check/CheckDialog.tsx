// Which command checks this project, and when it runs.

import "./check.css";
import { type JSX, type SubmitEvent, useEffect, useState } from "react";
import { type CheckStatus, call } from "../backend";
import { Banner } from "../controls/Banner";
import { baseName, visible } from "../controls/format";
import { Modal, ModalButtons } from "../controls/Modal";
import { useAttempt } from "../controls/useAttempt";
import { whileWanted } from "../controls/whileWanted";
import { useThread, useView } from "../thread/context";
import { closeDialog } from "../workspace/requests";
import { followCheck } from "./useCheck";

const USUAL_ROUNDS = 3;

export function CheckDialog(): JSX.Element | null {
  const threadId = useThread().id;
  const [status, setStatus] = useState<CheckStatus>();
  useEffect(() => whileWanted(call("check_status", { threadId }), setStatus), [threadId]);
  return status ? <Form status={status} /> : null;
}

function Form({ status: { command: before, settings, file, suggestion } }: { status: CheckStatus }): JSX.Element {
  const { id: threadId, project } = useView((view) => view.state.summary);
  const [command, setCommand] = useState(settings.command ?? (file.check ? "" : (suggestion ?? "")));
  const [afterTurns, setAfterTurns] = useState(settings.afterTurns);
  const [sendsBack, setSendsBack] = useState(settings.rounds > 0);
  const [rounds, setRounds] = useState(String(settings.rounds || USUAL_ROUNDS));
  const { busy, error, attempt } = useAttempt();
  const needsTrust = !command.trim() && file.check !== null && !file.trusted;
  const runsNow = before === null && (needsTrust || command.trim() !== "");

  async function save(): Promise<void> {
    if (needsTrust) await call("project_trust", { project, digest: file.digest });
    const chosen = { command, afterTurns, rounds: afterTurns && sendsBack ? Number(rounds) : 0 };
    await call("check_configure", { threadId, settings: chosen });
    if (runsNow) await call("check_run", { threadId });
    followCheck();
    closeDialog();
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (!busy) void attempt(save);
  }

  return (
    <Modal title={`Check for ${baseName(project)}`} className="check-dialog" onClose={closeDialog}>
      <form className="stack" onSubmit={submit}>
        {file.problem && <Banner level="warning" text={file.problem} />}
        {file.check && (
          <div className="card">
            <div className="step">
              <span className="label">The project's own</span>
              <span className="mono small clipped">.tiller/project.json</span>
              <span className="spacer" />
              <span className="status">{file.trusted ? "Trusted" : "Not trusted"}</span>
            </div>
            <pre className="output">{visible(file.check)}</pre>
            {file.setup && !file.trusted && (
              <pre className="output">Its setup is trusted with it: {visible(file.setup)}</pre>
            )}
          </div>
        )}
        <label className="check-field">
          {file.check ? "Or a command of yours instead" : "Command"}
          <input
            className="input mono"
            data-testid="check-command"
            spellCheck={false}
            autoCapitalize="off"
            value={command}
            onChange={(event) => setCommand(event.target.value)}
          />
          <span className="muted small">
            It runs in the thread's folder without asking, and so does whatever an agent has written there for it to
            run.
          </span>
        </label>
        <label className="row">
          <input type="checkbox" checked={afterTurns} onChange={(event) => setAfterTurns(event.target.checked)} />
          Run it after each turn that changes files
        </label>
        <div className="row wrap">
          <label className="row">
            <input
              type="checkbox"
              checked={afterTurns && sendsBack}
              onChange={({ target: { checked } }) => {
                setSendsBack(checked);
                setAfterTurns(afterTurns || checked);
              }}
            />
            Send the agent back until it passes, up to
          </label>
          <input
            type="number"
            className="input rounds"
            aria-label="Rounds at most"
            min={1}
            max={10}
            required
            disabled={!afterTurns || !sendsBack}
            value={rounds}
            onChange={(event) => setRounds(event.target.value)}
          />
          times
        </div>
        {error && <Banner level="error" text={error} />}
        <ModalButtons onCancel={closeDialog}>
          <button type="submit" className="button primary" disabled={busy}>
            {needsTrust ? "Trust" : "Save"}
            {runsNow && " and run"}
          </button>
        </ModalButtons>
      </form>
    </Modal>
  );
}
