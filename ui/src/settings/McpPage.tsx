import type { JSX } from "react";
import { call, type McpFileListing, type McpListing } from "../backend";
import { Banner } from "../controls/Banner";
import { visible } from "../controls/format";
import { FilePath, PageFrame } from "./parts";
import { currentProject, reload, useSettings } from "./store";

const EXAMPLE = `{
  "mcpServers": {
    "files": { "command": "my-server", "args": ["--verbose"] },
    "docs": { "url": "https://example.org/mcp" }
  }
}`;

export function McpPage(): JSX.Element {
  const mcp = useSettings((settings) => settings.mcp);
  return (
    <PageFrame title="MCP Servers">
      <p className="muted">
        Agents get the servers that they can take. Files for Claude, Cursor and VS Code work as they are.
      </p>
      {mcp?.project && <ProjectServers file={mcp.project} />}
      {mcp && (
        <section data-testid="mcp-user">
          <div className="row">
            <h4>In every project</h4>
            <FilePath path={mcp.user.path} exists={mcp.user.servers.length > 0 || mcp.user.problem !== null} />
          </div>
          <Servers file={mcp.user} />
          {mcp.user.servers.length === 0 && !mcp.user.problem && (
            <div className="settings-card stack">
              <p className="muted">None yet. Save a file like this one at that path, and they appear here.</p>
              <pre>{EXAMPLE}</pre>
            </div>
          )}
        </section>
      )}
    </PageFrame>
  );
}

function ProjectServers({ file }: { file: McpFileListing }): JSX.Element {
  async function trust(digest: string | null): Promise<void> {
    await call("mcp_trust", { project: currentProject() ?? "", digest }).finally(reload);
  }
  return (
    <section data-testid="mcp-project">
      <div className="row">
        <h4>In this project</h4>
        <FilePath path={file.path} exists />
        {file.trusted && (
          <button type="button" className="quiet" onClick={() => trust(null)}>
            Stop trusting
          </button>
        )}
      </div>
      {!file.trusted && file.servers.length > 0 && (
        <Banner
          level="warning"
          text="Agents would run these commands as you, without asking. Trust the file only if you trust its authors. Any change to it needs your trust again."
        >
          <div className="row">
            <button type="button" className="button" onClick={() => trust(file.digest)}>
              Trust this file
            </button>
          </div>
        </Banner>
      )}
      <Servers file={file} />
    </section>
  );
}

function Servers({ file }: { file: McpFileListing }): JSX.Element {
  if (file.problem) return <Banner level="error" text={file.problem} />;
  return (
    <ul className="settings-list">
      {file.servers.map((server) => (
        <Server key={server.name} {...server} />
      ))}
    </ul>
  );
}

function Server({ name, summary, skipped, warning, deliveries }: McpListing): JSX.Element {
  const forwarded = deliveries.filter((each) => !each.skipped).map((each) => each.agent);
  return (
    <li data-testid="mcp-server" data-server={name}>
      <div className="settings-item">
        <span className="row">
          <strong>{visible(name)}</strong>
          {skipped ? <span className="tag warn">Skipped</span> : <span className="tag good">Ready</span>}
        </span>
        <code className="faint">{visible(summary)}</code>
        {(skipped ?? warning) && <p className="small muted">{skipped ?? warning}</p>}
        {forwarded.length > 0 && <p className="small muted">Forwarded to {forwarded.join(", ")}.</p>}
        {deliveries.map(
          ({ agent, skipped }) =>
            skipped && (
              <p key={agent} className="small muted">
                Skipped for {agent}. {skipped}
              </p>
            ),
        )}
      </div>
    </li>
  );
}
