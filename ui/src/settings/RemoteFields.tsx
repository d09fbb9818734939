import type { JSX } from "react";
import type { AgentForm } from "../backend";
import { Banner } from "../controls/Banner";
import { Check, Field, TextField } from "./fields";
import { useSettings } from "./store";
import { exposedHost } from "./text";
import { filled, useBlankSecret, ValueInput } from "./ValueInput";

type Props = { form: AgentForm; change: (fields: Partial<AgentForm>) => void };

export function RemoteFields({ form, change }: Props): JSX.Element {
  const keychainProblem = useSettings((settings) => settings.keychainProblem);
  const mcp = useSettings((settings) => settings.mcp);
  const blank = useBlankSecret();
  const exposed = filled(form.token) && exposedHost(form.url);
  const servers = [...(mcp?.user.servers ?? []), ...(mcp?.project?.servers ?? [])];
  const known = servers.filter((server) => !server.skipped).map((server) => server.name);
  const publish = (name: string, wanted: boolean): void =>
    change({ publishServers: [...form.publishServers.filter((each) => each !== name), ...(wanted ? [name] : [])] });
  return (
    <>
      <TextField
        label="Address"
        name="url"
        className="mono"
        required
        placeholder="wss://host/acp"
        hint="WebSocket (wss, ws) or Streamable HTTP (https, http)."
        value={form.url}
        onChange={(url) => change({ url })}
      />
      <Field label="Token" hint={keychainProblem}>
        {(id) => (
          <>
            <ValueInput id={id} label="the token" value={form.token ?? blank} onChange={(token) => change({ token })} />
            {exposed && (
              <Banner
                level="warning"
                text={`The token would travel unencrypted to ${exposed}. Use wss://, https:// or an SSH tunnel.`}
              />
            )}
          </>
        )}
      </Field>
      <RemoteFolder form={form} change={change} isRequired />
      <Field label="Reverse MCP" hint="For gateways that take tools through the same link, such as OpenAB.">
        {() => (
          <>
            <Check
              label="Tiller’s project tools"
              note="List, read and search the local project, and write through the diff card."
              checked={form.publishProject}
              onChange={(publishProject) => change({ publishProject })}
            />
            {[...new Set([...known, ...form.publishServers])].map((name) => (
              <Check
                key={name}
                label={name}
                checked={form.publishServers.includes(name)}
                onChange={(wanted) => publish(name, wanted)}
              />
            ))}
          </>
        )}
      </Field>
      {(form.publishProject || form.publishServers.length > 0 || form.publishAsks) && (
        <Field label="Approval">
          {() => (
            <Check
              label="Ask before each call to a published tool"
              note="You see the tool and its arguments first."
              checked={form.publishAsks}
              onChange={(publishAsks) => change({ publishAsks })}
            />
          )}
        </Field>
      )}
    </>
  );
}

export function RemoteFolder({ form, change, isRequired }: Props & { isRequired?: boolean }): JSX.Element {
  return (
    <>
      <TextField
        label="Remote folder"
        name="cwd"
        className="mono"
        required={isRequired}
        placeholder={isRequired ? "/srv/repo" : undefined}
        hint={
          isRequired
            ? "Where the agent works on its own machine. Changes there have no checkpoints."
            : "Only for a command that reaches another machine, such as ssh."
        }
        value={form.cwd}
        onChange={(cwd) => change({ cwd })}
      />
      {(isRequired || form.cwd) && (
        <Field label="Local access">
          {() => (
            <Check
              label="Offer it this machine’s files, terminals and stdio MCP servers"
              checked={form.localAccess}
              onChange={(localAccess) => change({ localAccess })}
            />
          )}
        </Field>
      )}
    </>
  );
}
