import { ExternalLink, LoaderCircle, RefreshCw, Trash2, X } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { call, type InstallProgress, type RegistryAgent } from "../backend";
import { Banner } from "../controls/Banner";
import { timestamp } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { ask } from "../controls/Question";
import { Input } from "./fields";
import { FailureBanner, PageFrame } from "./parts";
import { cancelInstall, fetchIndex, install, uninstall, useRegistry } from "./registry";
import { reload, useSettings } from "./store";

export function RegistryPage(): JSX.Element {
  const address = useSettings((settings) => settings.view?.registryUrl);
  const list = useRegistry((registry) => registry.list);
  const isFetching = useRegistry((registry) => registry.isFetching);
  const [query, setQuery] = useState("");
  useEffect(() => void (address !== undefined && fetchIndex()), [address]);

  function changeAddress(): void {
    ask({
      title: "The registry’s address",
      body: "The address of a registry.json. Leave it empty for the public ACP Registry.",
      field: { label: "Address", value: address ?? "" },
      action: "Save",
      run: ({ text }) => call("registry_set_url", { url: text }).then(reload),
    });
  }

  const words = query.toLowerCase().split(/\s+/);
  const shown = list?.agents.filter(({ id, name, description, authors }) => {
    const text = [id, name, description, ...authors].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const actions = (
    <>
      <Input type="search" aria-label="Search the registry" placeholder="Search" value={query} onChange={setQuery} />
      <IconButton icon={RefreshCw} label="Refresh" disabled={isFetching} onClick={fetchIndex} />
    </>
  );
  const footer = (
    <div className="row small faint">
      <span className="clipped">
        {address || "The public ACP Registry"}
        {list?.fetchedAt && `, as of ${timestamp(list.fetchedAt)}`}
      </span>
      <button type="button" className="quiet" onClick={changeAddress}>
        Change
      </button>
    </div>
  );
  return (
    <PageFrame title="ACP Registry" actions={actions} footer={footer}>
      {list?.problem && (
        <Banner
          level="warning"
          text={list.fetchedAt ? `${list.problem} This is the last list fetched.` : list.problem}
        />
      )}
      <ul className="settings-list">
        {shown?.map((agent) => (
          <Offer key={agent.id} agent={agent} />
        ))}
      </ul>
      {!shown?.length && (
        <p className="muted" role="status">
          {isFetching ? "Fetching the list…" : query && `No agent matches “${query}”.`}
        </p>
      )}
    </PageFrame>
  );
}

function Offer({ agent }: { agent: RegistryAgent }): JSX.Element {
  const { id, name, version, installedVersion, website } = agent;
  const progress = useRegistry((registry) => registry.progress[id]);
  const failure = useRegistry((registry) => registry.failures[id]);
  const remove = (): void =>
    ask({
      title: `Remove ${name}?`,
      body: "Its files are deleted, and its running turns stop. Its threads stay.",
      action: "Remove",
      danger: true,
      run: () => uninstall(id),
    });
  const canInstall = agent.method && (!installedVersion || agent.hasUpdate);
  return (
    <li data-testid="registry-agent" data-agent={id}>
      <div className="row">
        <div className="settings-item">
          <span className="row">
            <strong>{name}</strong>
            <span className="faint small">{version}</span>
            {installedVersion && (
              <span className="tag good">
                {installedVersion === version ? "Installed" : `${installedVersion} installed`}
              </span>
            )}
          </span>
          <p className="muted">{agent.description}</p>
          <p className="small faint" title={agent.source ?? undefined}>
            {[agent.authors.join(", "), agent.license, agent.obstacle ?? origin(agent)].filter(Boolean).join(" · ")}
          </p>
          {agent.replaces && (
            <p className="small muted">It would take the place of the {agent.replaces} on this machine.</p>
          )}
        </div>
        {progress ? (
          <>
            <Progress {...progress} />
            <IconButton icon={X} label={`Cancel installing ${name}`} onClick={() => cancelInstall(id)} />
          </>
        ) : (
          <>
            {website && (
              <IconButton
                icon={ExternalLink}
                label={`Open ${website}`}
                onClick={() => call("open_link", { url: website })}
              />
            )}
            {installedVersion && <IconButton icon={Trash2} label={`Remove ${name}`} onClick={remove} />}
            {canInstall && (
              <button type="button" className="button" data-testid="install" onClick={() => install(id)}>
                {installedVersion ? "Update" : "Install"} <span className="unseen">{name}</span>
              </button>
            )}
          </>
        )}
      </div>
      {failure && <FailureBanner message={failure} />}
    </li>
  );
}

function origin({ method, source, hasChecksum }: RegistryAgent): string | null {
  if (method !== "binary") return source && `${method === "npx" ? "npm" : "Python"} package ${source}`;
  const host = source && URL.canParse(source) ? new URL(source).host : source;
  return `Download from ${host}, ${hasChecksum ? "with a" : "no"} checksum`;
}

function Progress({ step, done, total }: InstallProgress): JSX.Element {
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
  return (
    <span className="row small muted install-progress" data-testid="install-progress">
      {total ? <progress max={total} value={done} aria-label={step} /> : <LoaderCircle className="spin" />}
      {done ? `${megabytes(done)}${total ? ` of ${megabytes(total)}` : ""} MB` : `${step}…`}
    </span>
  );
}
