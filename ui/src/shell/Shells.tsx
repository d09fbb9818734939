// The thread's terminals: the agent's commands, and the user's own shells.

import "./shell.css";
import { AtSign, Plus, Trash2 } from "lucide-react";
import { type JSX, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { create } from "zustand";
import { call } from "../backend";
import { isTouch } from "../backend/platform";
import { useAction } from "../controls/actions";
import { Banner } from "../controls/Banner";
import { IconButton } from "../controls/IconButton";
import { spelled } from "../controls/keys";
import { onDemand } from "../controls/onDemand";
import { ask } from "../controls/Question";
import { useAttempt } from "../controls/useAttempt";
import { usePolled } from "../controls/usePolled";
import { useThread, useView } from "../thread/context";
import { ADD_TO_MESSAGE_KEY, addToMessage } from "../workspace/message";
import { TERMINAL_KEY } from "../workspace/panel";
import { useRequests } from "../workspace/requests";

const ShellView = onDemand(async () => (await import("./ShellView")).ShellView);

const COMMANDS = "commands";
const LOOK_EVERY_MS = 5000;

/** By thread: a shell's id, or `COMMANDS`. */
const useChosen = create<Record<string, string | undefined>>(() => ({}));

function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text.trimEnd()}\n${fence}\n`;
}

async function closeShell(id: string, onClosed: () => void): Promise<void> {
  const run = (): Promise<void> => call("shell_close", { id }).then(onClosed);
  const programs = new Set(await call("shell_status", { id }));
  if (programs.size === 0) return run();
  const body = `That ends what runs in it: ${[...programs].join(", ")}.`;
  ask({ title: "Close this terminal?", body, action: "Close it", danger: true, run });
}

/** `commands` is what shows the agent's, if it has any. */
export function Shells({ commands }: { commands: ReactNode }): JSX.Element | null {
  const thread = useThread();
  const threadId = thread.id;
  const running = useView((view) => view.state.commands.length);
  const {
    value: shells,
    error: unlisted,
    refresh,
  } = usePolled(() => call("shells_list", { threadId }), threadId, LOOK_EVERY_MS);
  const wanted = useChosen((all) => all[threadId]);
  const [started, setStarted] = useState<string>();
  const [focused, setFocused] = useState<string>();
  const [selection, setSelection] = useState("");
  const { busy, error, attempt } = useAttempt();
  const fallback = wanted === COMMANDS || (!wanted && running > 0) ? undefined : shells?.at(-1);
  const shell = shells?.find(({ id }) => id === wanted) ?? fallback;

  function choose(id: string): void {
    useChosen.setState({ [threadId]: id });
    setFocused(id);
    setStarted(undefined);
  }

  async function startShell(): Promise<void> {
    const { id } = await call("shell_start", { threadId });
    choose(id);
    setStarted(id);
    refresh();
  }

  const start = (): unknown => busy || attempt(startShell);
  const isWanted = useRequests((requests) => requests.wantsTerminal) && shells !== undefined;
  const takeRequest = useEffectEvent(() => {
    useRequests.setState({ wantsTerminal: false });
    const own = shell ?? shells?.at(-1);
    if (own) choose(own.id);
    else start();
  });
  useEffect(() => void (isWanted && takeRequest()), [isWanted]);
  const addSelection = (): void => addToMessage(thread, fenced(selection));
  const close = shell && ((): Promise<void> => closeShell(shell.id, refresh));
  useAction({ id: "shell.new", title: "New terminal" }, start);
  useAction({ id: "shell.close", title: "Close this terminal" }, close);
  useAction(
    { id: "shell.quote", title: "Add the terminal's selection to the message", shortcut: ADD_TO_MESSAGE_KEY },
    selection.trim() ? addSelection : undefined,
  );

  return (
    <>
      <div className="row shell-bar">
        <button type="button" className="quiet" aria-pressed={!shell} onClick={() => choose(COMMANDS)}>
          The agent's{running > 0 && ` (${running})`}
        </button>
        {shells?.map(({ id, name }, index) => (
          <button
            key={id}
            type="button"
            className="quiet"
            data-testid="shell-tab"
            aria-pressed={id === shell?.id}
            onClick={() => choose(id)}
          >
            {name} {index + 1}
          </button>
        ))}
        <IconButton icon={Plus} label="New terminal" onClick={(event) => event.detail < 2 && start()} />
        <span className="spacer" />
        {selection.trim() && (
          <button type="button" className="quiet" title={spelled(ADD_TO_MESSAGE_KEY)} onClick={addSelection}>
            <AtSign /> Add to message
          </button>
        )}
        {close && (
          <IconButton icon={Trash2} label="Close this terminal" onClick={(event) => event.detail < 2 && close()} />
        )}
      </div>
      {(error ?? unlisted) && <Banner level="error" text={error ?? unlisted ?? ""} />}
      {shell && (
        // biome-ignore lint/a11y/noStaticElementInteractions: it only notes that the focus has left
        <div className="shell-frame" onBlur={() => setFocused(undefined)}>
          <ShellView
            key={shell.id}
            id={shell.id}
            isNew={shell.id === started}
            takesFocus={shell.id === focused}
            onSelection={setSelection}
            onEnd={refresh}
          />
        </div>
      )}
      {shell && isTouch() && <TouchKeys id={shell.id} />}
      {!shell && running > 0 && commands}
      {!shell && running === 0 && shells && (
        <div className="empty">
          <h2>No command is running</h2>
          <p>The agent's commands show here until they end. Their output stays in the conversation.</p>
          <div className="row">
            <button type="button" className="button" onClick={start}>
              New terminal <kbd>{spelled(TERMINAL_KEY)}</kbd>
            </button>
          </div>
        </div>
      )}
    </>
  );
}

const TOUCH_KEYS = {
  Esc: "\x1b",
  Tab: "\t",
  "Ctrl+C": "\x03",
  "←": "\x1bOD",
  "↓": "\x1bOB",
  "↑": "\x1bOA",
  "→": "\x1bOC",
};

/** What a phone's keyboard lacks. */
function TouchKeys({ id }: { id: string }): JSX.Element {
  return (
    <div className="row shell-bar">
      {Object.entries(TOUCH_KEYS).map(([name, text]) => (
        <button
          key={name}
          type="button"
          className="quiet"
          // The keyboard would close if the terminal lost the focus.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => call("shell_write", { id, text })}
        >
          {name}
        </button>
      ))}
    </div>
  );
}
