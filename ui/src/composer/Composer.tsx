import "./composer.css";
import { ArrowUp, ListPlus, Square } from "lucide-react";
import { type JSX, type KeyboardEvent, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { call, onDrop } from "../backend";
import { IconButton } from "../controls/IconButton";
import { useThread, useView } from "../thread/context";
import { useModelTitle } from "../workspace/agents";
import { mentionFrom, useCompletion } from "./completion";
import { useHistory } from "./history";
import { AttachButton, DraftImages, IMAGE_FILE, pasteImages } from "./Images";
import { ModelPicker } from "./ModelPicker";
import { useNextMode } from "./options";
import { ContextUsed, EditApproval, SessionOptions } from "./SessionControls";
import { Suggestions } from "./Suggestions";

export function Composer({ onSend }: { onSend: () => void }): JSX.Element {
  const { id: threadId, draft } = useThread();
  const text = useStore(draft.store, (state) => state.text);
  const model = useView((view) => view.state.summary.model);
  const isBusy = useView((view) => "since" in view.state.turn);
  const agent = useModelTitle(model);
  const input = useRef<HTMLTextAreaElement>(null);
  const hasImages = useView((view) => view.state.images.length > 0);
  const cwd = useView((view) => view.state.summary.cwd);
  const canSend = text.trim() !== "" || hasImages;
  const [caret, setCaret] = useState(0);
  const completion = useCompletion(text, caret, insert);
  const nextMode = useNextMode();
  const recalls = useHistory(text, (prompt) => draft.type(prompt));

  function insert(start: number, words: string): void {
    const box = input.current;
    box?.setRangeText(words, start, box.selectionEnd, "end");
    if (box) typed(box);
  }

  function typed(box: HTMLTextAreaElement): void {
    draft.type(box.value);
    setCaret(box.selectionEnd);
  }

  const dropped = useEffectEvent(async (paths: string[]) => {
    const mentions = paths.filter((path) => !IMAGE_FILE.test(path)).map((path) => mentionFrom(cwd, path));
    input.current?.focus();
    if (mentions.length > 0) insert(input.current?.selectionEnd ?? 0, `${text && " "}${mentions.join(" ")} `);
    for (const path of paths.filter((path) => IMAGE_FILE.test(path)))
      await call("image_attach_file", { threadId, path });
  });
  useEffect(() => {
    const listening = onDrop((paths) => void dropped(paths));
    return () => void listening.then((stop) => stop());
  }, []);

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
    if (completion.takes(event) || recalls(event)) {
      event.preventDefault();
    } else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      void send();
    } else if (nextMode && event.code === "Tab" && event.shiftKey) {
      event.preventDefault();
      void nextMode();
    } else if (event.key === "Escape" && isBusy) {
      void stop();
    }
  }

  return (
    <div className="composer">
      <Suggestions {...completion} />
      <DraftImages />
      {/* The copy of the text sizes the box. Its first lines are enough to fill it. */}
      <div className="composer-text" data-copy={text.slice(0, 3000)}>
        <textarea
          id="composer"
          data-testid="composer"
          ref={input}
          rows={1}
          aria-label="Message"
          placeholder={
            isBusy
              ? "Write a follow-up; it is sent when this turn ends"
              : `Message ${model ? agent : "an agent"} · @ for files, / for commands`
          }
          value={text}
          aria-autocomplete="list"
          aria-controls={completion.suggestions.length > 0 ? "suggestions" : undefined}
          aria-activedescendant={completion.suggestions.length > 0 ? `suggestion-${completion.active}` : undefined}
          onChange={(event) => typed(event.target)}
          onSelect={(event) => setCaret(event.currentTarget.selectionEnd)}
          onPaste={(event) => pasteImages(threadId, event)}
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
        <AttachButton />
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
