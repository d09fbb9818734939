// Continuing a conversation that was begun in the agent's own command line.

import { Import as ImportIcon, LoaderCircle } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { type AgentSession, type AgentSessions, call } from "../backend";
import { useAction } from "../controls/actions";
import { Banner } from "../controls/Banner";
import { timestamp, visible } from "../controls/format";
import { Modal } from "../controls/Modal";
import { useAttempt } from "../controls/useAttempt";
import { useThread, useView } from "../thread/context";
import { useModelTitle } from "../workspace/agents";
import { showThread } from "../workspace/navigation";

export function ImportButton(): JSX.Element | null {
  const [open, setOpen] = useState(false);
  const model = useView((view) => view.state.summary.model);
  const isExternal = model?.startsWith("acp:");
  useAction({ id: "thread.import", title: "Import a conversation…" }, isExternal ? () => setOpen(true) : undefined);
  if (!isExternal) return null;
  return (
    <>
      <button type="button" className="quiet" data-testid="import" onClick={() => setOpen(true)}>
        <ImportIcon /> Import a conversation…
      </button>
      {open && <Sessions model={model} onClose={() => setOpen(false)} />}
    </>
  );
}

function Sessions({ model, onClose }: { model: string | null; onClose: () => void }): JSX.Element {
  const threadId = useThread().id;
  const agent = useModelTitle(model);
  const [list, setList] = useState<AgentSessions | null>(null);
  const { busy, error, attempt } = useAttempt();
  const more = (): Promise<void> =>
    attempt(async () => {
      const page = await call("agent_sessions", { threadId, cursor: list?.next });
      setList({ ...page, sessions: [...(list?.sessions ?? []), ...page.sessions] });
    });
  useEffect(() => void more(), []);
  const take = ({ id, title, threadId: holder }: AgentSession): Promise<void> =>
    attempt(() =>
      (holder ? showThread(holder) : call("thread_import", { threadId, sessionId: id, title })).then(onClose),
    );
  return (
    <Modal title={`Import from ${agent}`} onClose={onClose}>
      <div className="stack">
        <p className="muted">Conversations that {agent} has stored for this project.</p>
        <div className="sessions">
          {list?.sessions.map((session) => (
            <button key={session.id} type="button" className="row" disabled={busy} onClick={() => take(session)}>
              <span className="clipped spacer">{visible(session.title) || "Untitled"}</span>
              <span className="faint small">{session.threadId ? "In Tiller" : when(session.updatedAt)}</span>
            </button>
          ))}
        </div>
        {list?.sessions.length === 0 && <p>There are none yet.</p>}
        {error && <Banner level="error" text={error} />}
        {busy && (
          <p className="row muted">
            <LoaderCircle className="spin" /> Asking {agent}…
          </p>
        )}
        {list?.next && !busy && (
          <button type="button" className="button" onClick={more}>
            Show more
          </button>
        )}
      </div>
    </Modal>
  );
}

function when(date: string | null): string {
  const at = Date.parse(date ?? "");
  return Number.isNaN(at) ? "" : timestamp(at);
}
