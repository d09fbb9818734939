// An agent's stderr and JSON-RPC traffic. It fills a flex column.

import "./log.css";
import { RotateCw } from "lucide-react";
import { type JSX, useMemo, useRef, useState } from "react";
import { Virtualizer } from "virtua";
import type { LogLine } from "../backend";
import { Banner } from "../controls/Banner";
import { CopyButton } from "../controls/CopyButton";
import { plural } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { useFollow } from "../controls/useFollow";
import { restartEverywhere } from "../workspace/restart";
import { LogRow } from "./LogRow";
import { isTraffic, useLog } from "./useLog";

const VIEWS = {
  All: () => true,
  Output: (line: LogLine) => !isTraffic(line),
  Traffic: isTraffic,
};
const MARKS = { sent: "->", received: "<-", stderr: "stderr", tiller: "tiller" };

type View = keyof typeof VIEWS;
type Props = {
  model: string;
  /** Without it, Restart ends the agent in every project. */
  onRestart?: () => void;
};

export function LogPanel(props: Props): JSX.Element {
  return <AgentLog key={props.model} {...props} />;
}

function AgentLog({ model, onRestart = () => restartEverywhere(model) }: Props): JSX.Element {
  const { lines, error } = useLog(model);
  const [view, setView] = useState<View>("All");
  const [typed, setTyped] = useState("");
  const query = typed.trim().toLowerCase();
  const shown = useMemo(
    () => lines.filter((line) => VIEWS[view](line) && (!query || line.text.toLowerCase().includes(query))),
    [lines, view, query],
  );
  const asText = useMemo(
    () => shown.map(({ at, source, text }) => `${new Date(at).toISOString()} ${MARKS[source]} ${text}\n`).join(""),
    [shown],
  );

  return (
    <section className="log" aria-label="Agent log" data-testid="log-panel">
      <div className="log-tools">
        <input
          className="input"
          type="search"
          aria-label="Search the log"
          placeholder="Search the log"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        {(Object.keys(VIEWS) as View[]).map((name) => (
          <button key={name} type="button" className="quiet" aria-pressed={name === view} onClick={() => setView(name)}>
            {name}
          </button>
        ))}
        <CopyButton text={asText} label={`Copy ${plural(shown.length, "line")}`} />
        <IconButton icon={RotateCw} label="Restart agent" onClick={onRestart} />
      </div>
      {error && <Banner level="error" text={error} />}
      {shown.length === 0 ? (
        <p className="log-empty muted" role="status">
          {lines.length === 0 ? "This agent has not run since Tiller started." : "No line matches."}
        </p>
      ) : (
        <LogLines lines={shown} query={query} />
      )}
    </section>
  );
}

function LogLines({ lines, query }: { lines: LogLine[]; query: string }): JSX.Element {
  const scroller = useRef<HTMLElement>(null);
  const [openId, setOpenId] = useState<number | null>(null);
  useFollow(scroller, false);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard
    <section ref={scroller} className="log-lines virtual-list mono" tabIndex={0} aria-label="Log lines">
      <div>
        <Virtualizer scrollRef={scroller} data={lines}>
          {(line) => (
            <LogRow
              key={line.id}
              line={line}
              query={query}
              isOpen={line.id === openId}
              onToggle={() => setOpenId(line.id === openId ? null : line.id)}
            />
          )}
        </Virtualizer>
      </div>
    </section>
  );
}
