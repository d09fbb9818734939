// Above the composer, for an agent on another machine: where it works, what it can reach here, and how its link stands.

import "./remote.css";
import { type JSX, useEffect, useState } from "react";
import { type ConnectionStatus, call, type Whereabouts } from "../backend";
import { Banner } from "../controls/Banner";
import { elapsed } from "../controls/format";
import { useNow } from "../controls/useNow";
import { whileWanted } from "../controls/whileWanted";
import { useThread, useView } from "../thread/context";
import { useAgents } from "../workspace/agents";

const LABELS = {
  idle: "Not connected",
  connecting: "Connecting",
  connected: "Connected",
  reconnecting: "Reconnecting",
  failed: "Offline",
};

export function RemoteStatus(): JSX.Element | null {
  const where = useWhereabouts(useView((view) => view.state.summary.model));
  const connection = useView((view) => view.state.connection);
  const isStarting = useView((view) => view.state.turn.phase === "starting");
  if (!where) return null;
  const status = connection?.status ?? (isStarting ? "connecting" : "idle");
  const lent = [
    ...(where.localAccess ? ["files and terminals"] : where.publishesProject ? ["this project"] : []),
    ...where.publishedServers,
  ];
  return (
    <>
      {where.exposesToken && (
        <Banner
          level="warning"
          text={`The token and the conversation travel to ${where.host} unencrypted. Use a wss:// or https:// URL, or an SSH tunnel.`}
        />
      )}
      {connection && connection.status !== "connected" && <Trouble connection={connection} />}
      <p className="remote small faint" data-testid="remote-status" data-status={status}>
        {where.host && (
          <span className="remote-link" role="status">
            {LABELS[status]}
          </span>
        )}
        <span>
          Works in {where.cwd} on {where.host ?? "another machine"}. Changes there have no checkpoints.
          {lent.length > 0 && ` From this machine it can use: ${lent.join(", ")}.`}
        </span>
      </p>
    </>
  );
}

function Trouble({ connection }: { connection: Exclude<ConnectionStatus, { status: "connected" }> }): JSX.Element {
  const threadId = useThread().id;
  const now = useNow(500);
  const isFailed = connection.status === "failed";
  const retryAt = isFailed ? undefined : connection.retryAt;
  return (
    <div className="remote-trouble" data-testid="remote-trouble">
      <Banner level={isFailed ? "error" : "warning"} text={connection.reason}>
        {!isFailed && (
          <span className="muted">{retryAt ? `Next try in ${elapsed(retryAt - now + 999)}` : "Trying"}</span>
        )}
        <button type="button" className="quiet" onClick={() => call("agent_reconnect", { threadId })}>
          {isFailed ? "Reconnect" : "Try now"}
        </button>
      </Banner>
    </div>
  );
}

function useWhereabouts(model: string | null): Whereabouts | null {
  const agents = useAgents((state) => state.list);
  const [known, setKnown] = useState<{ model: string; where: Whereabouts | null } | null>(null);
  // Depends on `agents` so that it asks again when the settings change.
  useEffect(() => {
    if (!model || !agents) return;
    return whileWanted(call("agent_whereabouts", { model }), (where) => setKnown({ model, where }));
  }, [model, agents]);
  return known?.model === model ? known.where : null;
}
