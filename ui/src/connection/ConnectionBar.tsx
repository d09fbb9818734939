import "./connection.css";
import { LoaderCircle, Unplug } from "lucide-react";
import type { JSX } from "react";
import { call } from "../backend";
import { useAnnounced } from "../controls/announcements";
import { visible } from "../controls/format";
import { useConnection } from "../workspace/connection";

const SPOKEN: Record<string, string> = {
  stopped: "Tiller's service was stopped.",
  reconnecting: "The connection was lost.",
};

/** Says that what is on screen may be out of date. */
export function ConnectionBar(): JSX.Element | null {
  const connection = useConnection((state) => state.connection);
  useAnnounced(SPOKEN[connection.status]);
  if (connection.status !== "reconnecting" && connection.status !== "stopped") return null;
  const isStopped = connection.status === "stopped";
  return (
    <aside className="row connection-bar" aria-label="Connection" data-testid="connection">
      {isStopped ? <Unplug className="warn" /> : <LoaderCircle className="spin warn" />}
      <p className="spacer">{isStopped ? SPOKEN.stopped : `${visible(connection.reason)} Connecting again…`}</p>
      <button type="button" className="button" onClick={() => call("connection_retry", {})}>
        {isStopped ? "Start it" : "Try now"}
      </button>
    </aside>
  );
}
