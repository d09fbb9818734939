import "./composer.css";
import { ArrowUp, ListPlus, Square } from "lucide-react";
import { type JSX, type KeyboardEvent, useLayoutEffect, useRef } from "react";
import { useStore } from "zustand";
import { useModelTitle } from "../app/store";
import { call } from "../backend";
import { IconButton } from "../controls/IconButton";
import { useThread, useView } from "../thread/context";
import { ModelPicker } from "./ModelPicker";
import { ContextUsed, EditApproval, SessionOptions } from "./SessionControls";

export function Composer({ onSend }: { onSend: () => void }): JSX.Element {
  const { id: threadId, draft } = useThread();
  const text = useStore(draft.store, (state) => state.text);
  const model = useView((view) => view.state.summary.model);
  const isBusy = useView((view) => "since" in view.state.turn);
  const agent = useModelTitle(model);
  const input = useRef<HTMLTextAreaElement>(null);
  const canSend = text.trim() !== "";

  useLayoutEffect(() => {
    input.current?.focus();
    input.current?.setSelectionRange(input.current.value.length, input.current.value.length);
  }, []);

  async function send(): Promise<void> {
    if (!canSend) return;
    onSend();
    input.current?.focus();
    await draft.send();
  }

  const stop = (): Promise<null> => call("agent_cancel", { threadId });

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      void send();
    } else if (event.key === "Escape" && isBusy) {
      void stop();
    }
  }

  return (
    <div className="composer">
      {/* The copy of the text sizes the box. Its first lines are enough to fill it. */}
      <div className="composer-text" data-copy={text.slice(0, 3000)}>
        <textarea
          id="composer"
          data-testid="composer"
          ref={input}
          rows={1}
          aria-label="Message"
          placeholder={
            isBusy ? "Write a follow-up; it is sent when this turn ends" : `Message ${model ? agent : "an agent"}`
          }
          value={text}
          onChange={(event) => draft.type(event.target.value)}
          onBlur={() => draft.save()}
          onKeyDown={onKeyDown}
        />
      </div>
      <div className="composer-bar">
        <div className="composer-options">
          <ModelPicker />
          <SessionOptions />
          {model && <EditApproval />}
        </div>
        <ContextUsed />
        {isBusy && (
          <IconButton icon={Square} label="Stop" shortcut="Esc" className="stop" data-testid="stop" onClick={stop} />
        )}
        {(canSend || !isBusy) && (
          <IconButton
            icon={isBusy ? ListPlus : ArrowUp}
            label={isBusy ? "Queue" : "Send"}
            shortcut="Enter"
            className="send"
            data-testid="send"
            disabled={!canSend}
            onClick={send}
          />
        )}
      </div>
    </div>
  );
}
