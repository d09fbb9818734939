// On the right, on demand: the thread's changes, branch, files and terminals, and its agent's log.

import "./panel.css";
import { Maximize2, Minimize2, X } from "lucide-react";
import type { JSX } from "react";
import { useAction } from "../controls/actions";
import { Divider } from "../controls/Divider";
import { IconButton } from "../controls/IconButton";
import { onDemand } from "../controls/onDemand";
import { useLayout } from "../preferences/layout";
import { useView } from "../thread/context";
import { EntryRow } from "../transcript/EntryRow";
import { CHANGES_KEY, closePanel, type Tab, toggleTab, usePanel } from "../workspace/panel";
import { restartAgent } from "../workspace/restart";
import { Waiting } from "./Waiting";

const Changes = onDemand(async () => (await import("../review/Changes")).Changes);
const BranchTab = onDemand(async () => (await import("../branch/BranchTab")).BranchTab);
const FilesTab = onDemand(async () => (await import("../files/FilesTab")).FilesTab);
const Shells = onDemand(async () => (await import("../shell/Shells")).Shells);
const LogPanel = onDemand(async () => (await import("../log/LogPanel")).LogPanel);

const TITLES: Record<Tab, string> = {
  changes: "Changes",
  branch: "Branch",
  files: "Files",
  terminals: "Terminals",
  log: "Log",
};

export function SidePanel(): JSX.Element | null {
  const tab = usePanel((panel) => panel.tab);
  const wide = usePanel((panel) => panel.wide);
  const edge = useLayout((layout) => layout.panelEdge);
  useAction({ id: "panel.changes", title: "Show or hide changes", shortcut: CHANGES_KEY }, () => toggleTab("changes"));
  useAction({ id: "panel.branch", title: "Show or hide the branch" }, () => toggleTab("branch"));
  useAction({ id: "panel.files", title: "Show or hide the files" }, () => toggleTab("files"));
  useAction({ id: "panel.terminals", title: "Show or hide running commands and terminals" }, () =>
    toggleTab("terminals"),
  );
  useAction({ id: "panel.log", title: "Show or hide the agent's log", shortcut: "Mod+Shift+L" }, () =>
    toggleTab("log"),
  );
  const widen = {
    label: wide ? "Show the conversation too" : "Fill the window",
    run: () => usePanel.setState({ wide: !wide }),
  };
  useAction({ id: "panel.widen", title: `Panel: ${widen.label.toLowerCase()}` }, tab ? widen.run : undefined);
  if (!tab) return null;
  return (
    <aside
      className="panel"
      aria-label={TITLES[tab]}
      data-wide={wide}
      data-testid="panel"
      style={{ flexBasis: `${100 - edge}%` }}
    >
      <Divider
        label="Width of the panel"
        at={edge}
        min={34}
        max={66}
        across=".workbench"
        onMove={(at) => useLayout.setState({ panelEdge: at })}
      />
      <div className="bar">
        {(Object.keys(TITLES) as Tab[]).map((each) => (
          <button
            key={each}
            type="button"
            className="quiet"
            aria-pressed={each === tab}
            data-tab={each}
            onClick={() => usePanel.setState({ tab: each })}
          >
            {TITLES[each]}
          </button>
        ))}
        <span className="spacer" />
        <IconButton icon={wide ? Minimize2 : Maximize2} label={widen.label} className="widen" onClick={widen.run} />
        <IconButton icon={X} label="Close the panel" onClick={closePanel} />
      </div>
      <Waiting />

      {tab === "changes" && <Changes />}
      {tab === "branch" && <BranchTab />}
      {tab === "files" && <FilesTab />}
      {tab === "terminals" && <Shells commands={<Commands />} />}
      {tab === "log" && <Log />}
    </aside>
  );
}

function Commands(): JSX.Element {
  const commands = useView((view) => view.state.commands);
  return (
    <div className="terminals">
      {commands.map(({ entryId }) => (
        <EntryRow key={entryId} id={entryId} />
      ))}
    </div>
  );
}

function Log(): JSX.Element {
  const summary = useView((view) => view.state.summary);
  if (!summary.model) return <p className="empty">Choose an agent to see its log.</p>;
  return <LogPanel model={summary.model} onRestart={() => restartAgent(summary)} />;
}
