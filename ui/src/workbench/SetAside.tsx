// Settings and hooks that were made in the sandbox, and count only if the user says so.

import { type JSX, useEffect, useState } from "react";
import { call } from "../backend";
import { Banner } from "../controls/Banner";
import { useIsIdle, useThread, useView } from "../thread/context";
import { showFile } from "../workspace/requests";

const SHOWN = 3;

export function SetAside(): JSX.Element | null {
  const isIdle = useIsIdle();
  const total = useView((view) => view.total);
  const isSandboxed = useView((view) => view.state.sandbox !== null);
  // Each comes with a notice, so the list is read again for a new entry.
  return isIdle && isSandboxed && total > 0 ? <Waiting key={total} /> : null;
}

function Waiting(): JSX.Element[] {
  const threadId = useThread().id;
  const [paths, setPaths] = useState<string[]>([]);
  useEffect(() => void call("set_aside_list", { threadId }).then(setPaths), [threadId]);
  const decide = (path: string, accept: boolean): Promise<void> =>
    call("set_aside_decide", { threadId, path, accept })
      .finally(() => call("set_aside_list", { threadId }).then(setPaths))
      .then(() => undefined);
  return paths.slice(0, SHOWN).map((path) => (
    <Banner
      key={path}
      level="warning"
      text={`${path} was made in the sandbox, and is set aside. In place, it can run code outside.`}
    >
      <div className="row" data-testid="set-aside">
        <button type="button" className="button" onClick={() => showFile(`${path}.set-aside`, null)}>
          Look at it
        </button>
        <button type="button" className="button" onClick={() => decide(path, true)}>
          Put it in place
        </button>
        <button type="button" className="quiet" onClick={() => decide(path, false)}>
          Leave it aside
        </button>
      </div>
    </Banner>
  ));
}
