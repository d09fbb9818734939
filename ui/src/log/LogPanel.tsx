// An agent's stderr and JSON-RPC traffic. It fills a flex column.

import "./log.css";
import { RotateCw } from "lucide-react";
import { type JSX, useEffect, useMemo, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import type { LogLine } from "../backend";
import { Banner } from "../controls/Banner";
import { CopyButton } from "../controls/CopyButton";
import { plural } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { restartEverywhere } from "../workspace/restart";
import { LogRow } from "./LogRow";
import { isTraffic, useLog } from "./useLog";

const VIEWS = {
  All: () => true,
  Output: (line: LogLine) => !isTraffic(line),
  Traffic: isTraffic,
};
const MARKS = { sent: "->", received: "<-", stderr: "stderr", tiller: "tiller" };
const NEAR_END = 24;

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
  const [openId, setOpenId] = useState<number | null>(null);
  const query = typed.trim().toLowerCase();
  const shown = useMemo(
    () => lines.filter((line) => VIEWS[view](line) && (!query || line.text.toLowerCase().includes(query))),
    [lines, view, query],
  );
  const asText = useMemo(
    () => shown.map(({ at, source, text }) => `${new Date(at).toISOString()} ${MARKS[source]} ${text}\n`).join(""),
    [shown],
  );

  const list = useRef<VListHandle>(null);
  const scroll = useRef({ follows: true, offset: 0 });
  useEffect(() => {
    if (scroll.current.follows) list.current?.scrollToIndex(shown.length - 1, { align: "end" });
  }, [shown]);
  function onScroll(offset: number): void {
    if (!list.current) return;
    const isAtEnd = list.current.scrollSize - list.current.viewportSize - offset < NEAR_END;
    scroll.current = { offset, follows: isAtEnd || (scroll.current.follows && offset >= scroll.current.offset) };
  }
  function toggle(id: number): void {
    scroll.current.follows = false;
    setOpenId(id === openId ? null : id);
  }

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
        <VList
          ref={list}
          className="log-lines mono"
          data={shown}
          onScroll={onScroll}
          tabIndex={0}
          aria-label="Log lines"
        >
          {(line) => (
            <LogRow
              key={line.id}
              line={line}
              query={query}
              isOpen={line.id === openId}
              onToggle={() => toggle(line.id)}
            />
          )}
        </VList>
      )}
    </section>
  );
}
