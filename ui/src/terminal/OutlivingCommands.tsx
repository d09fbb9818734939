// Above the composer: the commands that still run though their turn is over.

import "./outliving.css";
import { SquareTerminal } from "lucide-react";
import type { JSX } from "react";
import { call } from "../backend";
import { visible } from "../controls/format";
import { useThread, useView } from "../thread/context";

export function OutlivingCommands({ onShow }: { onShow: (entryId: number) => void }): JSX.Element | null {
  const commands = useView((view) => view.state.commands).filter((command) => command.outlivedTurn);
  if (commands.length === 0) return null;
  return (
    <ul className="outliving" aria-label="Commands that still run">
      {commands.map(({ entryId, line }) => (
        <li key={entryId} className="row" data-testid="outliving-command">
          <button
            type="button"
            className="quiet line"
            title="Show it in the conversation"
            onClick={() => onShow(entryId)}
          >
            <SquareTerminal />
            <span className="muted">Still running</span>
            <code className="clipped">{visible(line)}</code>
          </button>
          <EndCommand entryId={entryId} />
        </li>
      ))}
    </ul>
  );
}

function EndCommand({ entryId }: { entryId: number }): JSX.Element {
  const threadId = useThread().id;
  return (
    <button type="button" className="quiet" onClick={() => call("terminal_kill", { threadId, entryId })}>
      End command
    </button>
  );
}
