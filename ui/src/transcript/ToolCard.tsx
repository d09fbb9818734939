import "./tool.css";
import {
  Brain,
  Check,
  ChevronRight,
  FilePen,
  FileSymlink,
  FileText,
  FolderInput,
  Globe,
  LoaderCircle,
  type LucideIcon,
  Repeat,
  Search,
  SquareTerminal,
  Trash2,
  Wrench,
} from "lucide-react";
import type { JSX } from "react";
import type { Entry, Tool, ToolKind } from "../backend";
import { visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { Counts } from "../diff/Counts";
import { useIsIdle, useView } from "../thread/context";
import { usePurpose } from "../toolcall/purpose";
import { ToolDetail } from "../toolcall/ToolDetail";
import { showFile } from "../workspace/requests";
import { hasFailed, wasEnded } from "./runs";
import { useUnfolded } from "./useUnfolded";

const ICONS: Record<ToolKind, LucideIcon> = {
  read: FileText,
  edit: FilePen,
  delete: Trash2,
  move: FolderInput,
  search: Search,
  execute: SquareTerminal,
  think: Brain,
  fetch: Globe,
  switch_mode: Repeat,
  other: Wrench,
};

export function ToolCard({ entry }: { entry: Extract<Entry, { kind: "tool" }> }): JSX.Element {
  const asking = useView((view) => view.state.decisions.some((decision) => decision.entryId === entry.id));
  const changes = entry.files.length > 0;
  // An edit that the user answered was shown in its question. One that is still to come would stand above another's.
  const isUnseenEdit =
    changes && entry.status === "completed" && entry.verdict?.outcome !== "rejected" && !entry.verdict?.byUser;
  // An agent may call a command finished while it runs on in the background.
  const runsOn = useView((view) => view.state.commands.some((each) => each.entryId === entry.id));
  const isUnfinished = entry.terminal !== null && (runsOn || entry.status !== "completed" || wasEnded(entry));
  const isWorthALook = hasFailed(entry) || isUnfinished || isUnseenEdit;
  const purpose = usePurpose(entry.id, entry);
  // While it is asked about, the question shows it.
  const [open, toggle] = useUnfolded(entry.id, isWorthALook && !asking);
  const place = entry.locations[0] ?? (entry.files[0] && { path: entry.files[0].path, line: null });
  const Icon = ICONS[entry.toolKind];
  return (
    <div className={open || (isUnseenEdit && !asking) ? "tool card" : "tool"} data-status={entry.status}>
      <div className="tool-head">
        <button type="button" className="step" aria-expanded={open} title={entry.label} onClick={toggle}>
          <Icon />
          <span className="clipped label">
            {visible(purpose ?? entry.label)}
            {purpose && !open && <span className="faint line"> {visible(entry.command ?? "")}</span>}
          </span>
          {!open && entry.folder !== undefined && (
            <span className="clipped faint place">in {visible(entry.folder)}</span>
          )}
          {changes && <Counts files={entry.files} />}
          <ChevronRight className="chevron on-hover" />
          <span className="spacer" />
          {entry.verdict?.outcome === "allowed" && !entry.verdict.notable && !changes && (
            <span className="answer row" data-testid="answer">
              <Check role="img" aria-label="Answered" /> <span className="clipped">{visible(entry.verdict.label)}</span>
            </span>
          )}
          {asking ? <span className="status warn">Waiting for you</span> : <Status tool={entry} />}
        </button>
        {place && (
          <IconButton
            icon={FileSymlink}
            label={`Open ${place.path}`}
            onClick={() => showFile(place.path, place.line)}
          />
        )}
      </div>
      {open && <ToolDetail id={entry.id} tool={entry} />}
      {entry.verdict?.notable && <p className="reason">{visible(entry.verdict.label)}</p>}
      {entry.verdict?.reason && <Reason text={entry.verdict.reason} />}
    </div>
  );
}

/** An answer to an agent's own question has no place for a reason, which then goes as the next message. */
function Reason({ text }: { text: string }): JSX.Element {
  const isQueued = useView((view) => view.state.queue.some((message) => message.text === text));
  return (
    <p className="reason">
      {isQueued ? "Your reason waits in the queue; the agent has not seen it" : "Your reason"}: {text}
    </p>
  );
}

function Status({ tool }: { tool: Tool & { id: number } }): JSX.Element | null {
  const { id, status, verdict, files, terminal } = tool;
  const runsOn = useView((view) => view.state.commands.some((each) => each.entryId === id && each.outlivedTurn));
  const isIdle = useIsIdle();
  const isHeldUp = useView((view) => status === "pending" && view.state.decisions.length > 0);
  if (runsOn) return <span className="status">Still running</span>;
  if (verdict?.outcome === "rejected") return <span className="status bad">Rejected</span>;
  if (verdict?.outcome === "withdrawn" && status !== "completed") return <span className="status">Not answered</span>;
  if (wasEnded(tool)) return <span className="status">Ended</span>;
  if (terminal?.exit?.code) return <span className="status bad">Exit status {terminal.exit.code}</span>;
  switch (status) {
    case "pending":
    case "in_progress":
      // A crash ends a command that outlived its turn, and leaves its card open.
      if (isIdle && tool.command !== null) return <span className="status">Not finished</span>;
      // A question can stay open for hours, and a spinner would claim work and use the processor all that time.
      if (isHeldUp) return <span className="status">Pending</span>;
      return <LoaderCircle className="spin" role="img" aria-label="Running" />;
    case "failed":
      return <span className="status bad">Failed</span>;
    case "stopped":
      return <span className="status">Not finished</span>;
    case "completed":
      if (files.length === 0) return null;
      return (
        <span className="status good" title={verdict?.label}>
          {verdict ? "Changed" : "Changed without asking"}
        </span>
      );
  }
}
