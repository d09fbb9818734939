import { ClipboardPaste, Plus } from "lucide-react";
import { type JSX, useState } from "react";
import { call, type McpFileListing, type McpForm } from "../backend";
import { Banner } from "../controls/Banner";
import { McpEditor } from "./McpEditor";
import { McpPaste } from "./McpPaste";
import { McpRow } from "./McpRow";
import { FilePath, PageFrame } from "./parts";
import { currentProject, reload, useSettings } from "./store";

type View = { show: "list"; notes?: string[]; focus?: string } | { show: "editor"; form?: McpForm } | { show: "paste" };

export function McpPage(): JSX.Element {
  const mcp = useSettings((settings) => settings.mcp);
  const [view, setView] = useState<View>({ show: "list" });
  if (view.show === "editor")
    return <McpEditor opened={view.form} onDone={(focus) => setView({ show: "list", focus })} />;
  if (view.show === "paste") return <McpPaste onDone={(notes) => setView({ show: "list", notes })} />;

  const edit = async (name: string): Promise<void> =>
    setView({ show: "editor", form: await call("mcp_form", { name }) });
  const actions = (
    <>
      <button type="button" className="quiet" data-testid="paste-servers" onClick={() => setView({ show: "paste" })}>
        <ClipboardPaste /> Paste
      </button>
      <button type="button" className="button" data-testid="add-server" onClick={() => setView({ show: "editor" })}>
        <Plus /> Add a server
      </button>
    </>
  );
  return (
    <PageFrame title="MCP Servers" actions={actions}>
      {view.notes?.map((note) => (
        <Banner key={note} level="info" text={note} />
      ))}
      {mcp?.project && <ProjectServers file={mcp.project} />}
      {mcp && (
        <section data-testid="mcp-user">
          <div className="row">
            <h4>In every project</h4>
            <FilePath path={mcp.user.path} exists={mcp.user.servers.length > 0 || mcp.user.problem !== null} />
          </div>
          {mcp.user.problem && <Banner level="error" text={mcp.user.problem} />}
          <ul className="settings-list">
            {mcp.user.servers.map((server) => (
              <McpRow
                key={server.name}
                server={server}
                hasFocus={server.name === view.focus}
                onEdit={() => edit(server.name)}
              />
            ))}
          </ul>
          <p className="small muted">
            {mcp.user.servers.length === 0 && !mcp.user.problem
              ? "None yet. An MCP server gives agents further tools. Add one, or paste the JSON from its README."
              : "Agents get the servers that they can take, from a thread’s next turn."}
          </p>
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
      {file.problem && <Banner level="error" text={file.problem} />}
      <ul className="settings-list">
        {file.servers.map((server) => (
          <McpRow key={server.name} server={server} />
        ))}
      </ul>
    </section>
  );
}
