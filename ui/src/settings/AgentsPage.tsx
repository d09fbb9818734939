import { Ellipsis, Import, Package, Pencil, Plus, RotateCcw, ScrollText, Trash2 } from "lucide-react";
import { type JSX, useEffect, useRef, useState } from "react";
import { type AgentEntry, call } from "../backend";
import { Banner } from "../controls/Banner";
import { CopyButton } from "../controls/CopyButton";
import { IconButton } from "../controls/IconButton";
import { Menu, MenuItem } from "../controls/Menu";
import { ask } from "../controls/Question";
import { LogPanel } from "../log/LogPanel";
import { AgentEditor } from "./AgentEditor";
import { TestOutcome, useTest } from "./AgentTest";
import { FilePath, PageFrame, Problems } from "./parts";
import { openSettings, reload, useSettings } from "./store";

type Detail = { show: "editor"; entry?: AgentEntry } | { show: "log"; entry: AgentEntry };

export function AgentsPage(): JSX.Element {
  const view = useSettings((settings) => settings.view);
  const [detail, setDetail] = useState<Detail | null>(null);
  const [imported, setImported] = useState<string[]>([]);
  const [returnTo, setReturnTo] = useState<string>();
  function back(): void {
    setReturnTo(detail?.entry?.form.id);
    setDetail(null);
  }
  if (detail?.show === "editor") return <AgentEditor entry={detail.entry} onDone={back} />;
  if (detail?.show === "log") {
    return (
      <PageFrame title={`${detail.entry.listing.title}: log`} onBack={back} isBare>
        <LogPanel model={detail.entry.listing.model} />
      </PageFrame>
    );
  }

  function importAgents(): void {
    ask({
      title: "Import agents",
      body: "Give the path of Zed’s settings.json, or of OAB Studio’s agents.toml or remote.toml. Leave it empty for the file that Studio uses.",
      field: { label: "Path", value: "" },
      action: "Import",
      run: ({ text }) => call("settings_import_studio", { path: text }).then(setImported).finally(reload),
    });
  }

  const isAbsent = (entry: AgentEntry): boolean => !entry.listing.available && !entry.inFile;
  const rows = (entries: AgentEntry[]): JSX.Element => (
    <ul className="settings-list">
      {entries.map((entry) => (
        <AgentRow
          key={entry.form.id}
          entry={entry}
          hasFocus={entry.form.id === returnTo}
          show={(show) => setDetail({ show, entry })}
        />
      ))}
    </ul>
  );
  const agents = view?.agents.toSorted((a, b) => a.listing.title.localeCompare(b.listing.title)) ?? [];
  const present = agents.filter((entry) => !isAbsent(entry));
  const absent = agents.filter(isAbsent);
  const actions = (
    <>
      <button type="button" className="quiet" onClick={importAgents}>
        <Import /> Import
      </button>
      <button type="button" className="quiet if-wide" onClick={() => openSettings("registry")}>
        <Package /> Browse the registry
      </button>
      <button type="button" className="button" data-testid="add-agent" onClick={() => setDetail({ show: "editor" })}>
        <Plus /> Add an agent
      </button>
    </>
  );
  return (
    <PageFrame
      title="ACP Agents"
      actions={actions}
      footer={
        view && <FilePath path={view.path} exists={view.problems.length > 0 || agents.some((entry) => entry.inFile)} />
      }
    >
      <Problems />
      {imported.map((note) => (
        <Banner key={note} level="info" text={note} />
      ))}
      {present.length > 0 ? (
        rows(present)
      ) : (
        <p className="muted">No agent was found on this machine. Install one from the registry, or add your own.</p>
      )}
      {absent.length > 0 && (
        <section>
          <h4>Known to Tiller, but not installed</h4>
          {rows(absent)}
        </section>
      )}
    </PageFrame>
  );
}

type RowProps = { entry: AgentEntry; hasFocus: boolean; show: (detail: Detail["show"]) => void };

function AgentRow({ entry, hasFocus, show }: RowProps): JSX.Element {
  const { listing, form, inFile, usualCommand } = entry;
  const test = useTest();
  const name = useRef<HTMLButtonElement>(null);
  useEffect(() => void (hasFocus && name.current?.focus()), [hasFocus]);
  const isThere = listing.available || inFile;

  async function toggle(): Promise<void> {
    await call("settings_save_agent", { agent: { ...form, disabled: !form.disabled }, was: form });
    await reload();
  }

  function remove(): void {
    ask({
      title: `${usualCommand ? "Reset" : "Remove"} ${listing.title}?`,
      body: `Its entry in the settings and its secrets in the keychain are deleted${usualCommand ? "" : ", and its running turns stop"}. Its threads stay.`,
      action: usualCommand ? "Reset" : "Remove",
      danger: true,
      run: () => call("settings_remove_agent", { id: form.id }).then(reload),
    });
  }

  return (
    <li data-testid="agent-row" data-agent={form.id} data-off={form.disabled || undefined}>
      <div className="row">
        <button ref={name} type="button" className="settings-item" title="Edit" onClick={() => show("editor")}>
          <span className="row">
            <strong className="clipped">{listing.title}</strong>
            {(form.url || form.cwd) && <span className="tag">Remote</span>}
            {listing.source === "registry" && <span className="tag">Registry</span>}
            {usualCommand && (form.command || form.url) && (
              <span className="tag" title={`It takes the place of the agent that Tiller knows as ${form.id}.`}>
                Replaces the usual {form.id}
              </span>
            )}
            {form.sandbox && <span className="tag">Sandboxed</span>}
            {form.writePolicy === "direct" && <span className="tag warn">Edits go through</span>}
          </span>
          <span className={`clipped mono ${inFile && !listing.available ? "bad" : "faint"}`}>
            {listing.program ?? (inFile ? (listing.obstacle ?? "Its command was not found") : listing.install)}
          </span>
          {!inFile && listing.obstacle && <span className="small muted">{listing.obstacle}</span>}
        </button>
        {!isThere && listing.install && (
          <CopyButton text={listing.install} label={`Copy the command that installs ${listing.title}`} />
        )}
        {isThere && (
          <>
            <button
              type="button"
              className="quiet"
              data-testid="test-agent"
              aria-label={`Test ${listing.title}`}
              disabled={test.isRunning}
              onClick={() => test.run(form.id)}
            >
              Test
            </button>
            <button
              type="button"
              role="switch"
              className="switch"
              aria-checked={!form.disabled}
              aria-label={`Offer ${listing.title}`}
              title={form.disabled ? "Disabled" : "Enabled"}
              onClick={toggle}
            />
            <Menu align="end" trigger={<IconButton icon={Ellipsis} label={`More for ${listing.title}`} />}>
              <MenuItem icon={Pencil} onSelect={() => show("editor")}>
                Edit
              </MenuItem>
              <MenuItem icon={ScrollText} data-testid="show-log" onSelect={() => show("log")}>
                Show its log
              </MenuItem>
              {inFile && (
                <MenuItem icon={usualCommand ? RotateCcw : Trash2} danger onSelect={remove}>
                  {usualCommand ? "Reset" : "Remove"}
                </MenuItem>
              )}
            </Menu>
          </>
        )}
      </div>
      {test.outcome && <TestOutcome outcome={test.outcome} />}
    </li>
  );
}
