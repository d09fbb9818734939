import { Ellipsis, Pencil, Trash2 } from "lucide-react";
import { type JSX, useEffect, useRef } from "react";
import { call, type McpListing } from "../backend";
import { visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { Menu, MenuItem } from "../controls/Menu";
import { ask } from "../controls/Question";
import { McpInputs } from "./McpInputs";
import { ServerOutcome, useServerTest } from "./McpTest";
import { currentProject, reload } from "./store";

type Props = {
  server: McpListing;
  /** Absent for a project's server, which is only shown. */
  onEdit?: () => void;
  hasFocus?: boolean;
};

export function McpRow({ server, onEdit, hasFocus }: Props): JSX.Element {
  const { name, summary, skipped, warning, enabled, transport, digest, inputs } = server;
  const needsAnswer = inputs.some(({ source }) => source === "missing");
  const test = useServerTest(digest, !onEdit);
  const item = useRef<HTMLButtonElement>(null);
  useEffect(() => void (hasFocus && item.current?.focus()), [hasFocus]);
  const canTest = (transport === "stdio" || transport === "http") && (!skipped || (!enabled && onEdit));
  const heading = (
    <>
      <span className="row">
        <strong className="clipped">{visible(name)}</strong>
        {transport === "sse" && <span className="tag">SSE</span>}
        {!enabled && <span className="tag">Off</span>}
        {enabled && skipped && <span className="tag warn">{needsAnswer ? "Needs an answer" : "Skipped"}</span>}
        {warning && <span className="tag warn">Cannot start</span>}
      </span>
      <code className="faint">{visible(summary)}</code>
    </>
  );
  return (
    <li data-testid="mcp-server" data-server={name} data-off={!enabled || undefined}>
      <div className="row">
        {onEdit ? (
          <button ref={item} type="button" className="settings-item" title="Edit" onClick={onEdit}>
            {heading}
          </button>
        ) : (
          <div className="settings-item">{heading}</div>
        )}
        {canTest && (
          <button
            type="button"
            className="quiet"
            data-testid="test-server"
            aria-label={`Test ${name}`}
            disabled={test.isRunning}
            onClick={() => test.run(name)}
          >
            Test
          </button>
        )}
        {onEdit && <OwnControls server={server} onEdit={onEdit} />}
      </div>
      <Remarks {...server} {...(needsAnswer && { skipped: null })} />
      <McpInputs inputs={inputs} project={onEdit ? undefined : currentProject()} isOn={enabled} />
      {test.outcome && <ServerOutcome outcome={test.outcome} />}
    </li>
  );
}

function OwnControls({ server: { name, enabled, transport }, onEdit }: Required<Omit<Props, "hasFocus">>): JSX.Element {
  async function toggle(): Promise<void> {
    const was = await call("mcp_form", { name });
    await call("mcp_save", { server: { ...was, disabled: enabled }, was }).finally(reload);
  }

  function remove(): void {
    ask({
      title: `Remove ${visible(name)}?`,
      body: "Its entry in mcp.json and its secrets in the keychain are deleted.",
      action: "Remove",
      danger: true,
      run: () => call("mcp_remove", { name }).then(reload),
    });
  }

  return (
    <>
      <button
        type="button"
        role="switch"
        className="switch"
        aria-checked={enabled}
        aria-label={`Give ${name} to agents`}
        title={enabled ? "On" : "Off"}
        disabled={!transport}
        onClick={toggle}
      />
      <Menu align="end" trigger={<IconButton icon={Ellipsis} label={`More for ${name}`} />}>
        <MenuItem icon={Pencil} onSelect={onEdit}>
          Edit
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={remove}>
          Remove
        </MenuItem>
      </Menu>
    </>
  );
}

function Remarks({ enabled, skipped, warning, ignored, deliveries }: McpListing): JSX.Element | null {
  const forwarded = deliveries.filter((each) => !each.skipped).map((each) => each.agent);
  const remarks = [
    enabled && (skipped ?? warning),
    ignored.length > 0 && `Tiller ignores its ${ignored.map((key) => `“${key}”`).join(", ")}.`,
    forwarded.length > 0 && `Forwarded to ${forwarded.join(", ")}${warning ? " all the same" : ""}.`,
    ...deliveries.map(({ agent, skipped }) => skipped && `Skipped for ${agent}. ${skipped}`),
  ].filter((remark) => typeof remark === "string");
  if (remarks.length === 0) return null;
  return (
    <div className="settings-remarks small muted">
      {[...new Set(remarks)].map((remark) => (
        <p key={remark}>{visible(remark)}</p>
      ))}
    </div>
  );
}
