// The thread's switch for the sandbox, and what it means.

import { Box, FolderPlus, TriangleAlert } from "lucide-react";
import { Popover } from "radix-ui";
import type { JSX } from "react";
import { call } from "../backend";
import { useAction } from "../controls/actions";
import { visible } from "../controls/format";
import { useIsIdle, useView } from "../thread/context";
import { addFolder } from "../workspace/folders";

export function Sandbox(): JSX.Element {
  const sandbox = useView((view) => view.state.sandbox);
  const threadId = useView((view) => view.state.summary.id);
  const isIdle = useIsIdle();
  const canSwitch = isIdle && !sandbox?.byAgent;
  const toggle = (): Promise<null> => call("thread_set_sandbox", { threadId, on: !sandbox });
  useAction(
    { id: "thread.sandbox", title: `Turn the sandbox ${sandbox ? "off" : "on"}` },
    canSwitch ? toggle : undefined,
  );
  const label = sandbox && (sandbox.problem ? "Sandbox cannot start" : "Sandboxed");
  return (
    <Popover.Root>
      <Popover.Trigger
        className={sandbox?.problem ? "indicator warn" : "indicator"}
        title={label ?? "The sandbox is off"}
        aria-label={label ?? "The sandbox is off"}
        data-testid="sandbox"
        data-on={sandbox !== null}
      >
        {sandbox?.problem ? <TriangleAlert /> : <Box />}
        {label && <span className="clipped">{label}</span>}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="floating stack sandbox"
          aria-label="Sandbox"
          align="start"
          sideOffset={4}
          collisionPadding={8}
        >
          <label className="row">
            <input
              type="checkbox"
              role="switch"
              aria-checked={sandbox !== null}
              checked={sandbox !== null}
              disabled={!canSwitch}
              onChange={toggle}
            />
            <strong>Run this thread in the sandbox</strong>
          </label>
          {sandbox?.problem && <p className="warn">{visible(sandbox.problem)}</p>}
          <p className="muted">
            Edits and commands go ahead unasked, and you review them after. They can write only to this thread's
            folders, and cannot read your keys or logins, but for the model keys that the agent itself may need.
          </p>
          <p className="muted">
            The network stays open. The agent can send away whatever it can read, and can reach servers on this machine.
          </p>
          {!canSwitch && (
            <p className="faint">
              {sandbox?.byAgent ? "This agent's settings keep it on." : "It can be switched once the turn has ended."}
            </p>
          )}
          {sandbox && !sandbox.problem && (
            <Popover.Close className="button" disabled={!isIdle} onClick={() => addFolder(threadId)}>
              <FolderPlus /> Add a folder that it may write to…
            </Popover.Close>
          )}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
