import { ArrowLeft, ArrowRight, Info, SquareTerminal } from "lucide-react";
import type { JSX } from "react";
import type { LogLine } from "../backend";
import { CopyButton } from "../controls/CopyButton";
import { visible } from "../controls/format";
import { isTraffic } from "./useLog";

const SOURCES = {
  sent: { Icon: ArrowRight, label: "To the agent" },
  received: { Icon: ArrowLeft, label: "From the agent" },
  stderr: { Icon: SquareTerminal, label: "stderr" },
  tiller: { Icon: Info, label: "Tiller" },
};
const SUMMARY_LENGTH = 300;

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/** The method or the kind of answer, and its content. A message that was cut is no longer JSON, and stays as it is. */
function read(text: string): { name: string; content: string; whole: string } {
  try {
    const message = JSON.parse(text);
    const { update } = message.params ?? {};
    const name = update?.sessionUpdate ?? message.method ?? ("error" in message ? "error" : "result");
    const fields = update && (update.content?.text ?? { ...update, sessionUpdate: undefined });
    const content = fields ?? message.params ?? message.error ?? message.result;
    return { name: String(name), content: JSON.stringify(content) ?? "", whole: JSON.stringify(message, null, 2) };
  } catch {
    return { name: "", content: text, whole: text };
  }
}

/** `text` with the first match of `query`, which is in lower case, marked. */
function Marked({ text, query }: { text: string; query: string }): JSX.Element {
  const shown = visible(text);
  const start = query ? shown.toLowerCase().indexOf(query) : -1;
  if (start < 0) return <>{shown}</>;
  return (
    <>
      {shown.slice(0, start)}
      <mark>{shown.slice(start, start + query.length)}</mark>
      {shown.slice(start + query.length)}
    </>
  );
}

type Props = { line: LogLine; query: string; isOpen: boolean; onToggle: () => void };

export function LogRow({ line, query, isOpen, onToggle }: Props): JSX.Element {
  const { Icon, label } = SOURCES[line.source];
  const lead = (
    <>
      <time className="faint">{clock.format(line.at)}</time>
      <Icon role="img" aria-label={label} />
    </>
  );
  if (!isTraffic(line)) {
    return (
      <div className="log-row" data-testid="log-line" data-source={line.source}>
        {lead}
        <span className="log-text">
          <Marked text={line.text} query={query} />
        </span>
      </div>
    );
  }
  const { name, content, whole } = read(line.text);
  return (
    <div data-testid="log-line" data-source={line.source}>
      <button type="button" className="log-row" aria-expanded={isOpen} onClick={onToggle}>
        {lead}
        <span className="clipped faint">
          <b className={name === "error" ? "bad" : undefined}>
            <Marked text={name} query={query} />
          </b>{" "}
          <Marked text={content.slice(0, SUMMARY_LENGTH)} query={query} />
        </span>
      </button>
      {isOpen && (
        <div className="log-message">
          <pre className="log-text">
            <Marked text={whole} query={query} />
          </pre>
          <CopyButton text={line.text} label="Copy this message" />
        </div>
      )}
    </div>
  );
}
