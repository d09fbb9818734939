import "./composer.css";
import { ArrowUp, ListPlus, Square } from "lucide-react";
import { type JSX, type KeyboardEvent, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { call, onDrop } from "../backend";
import { IS_LOCAL, isTouch } from "../backend/platform";
import { IconButton } from "../controls/IconButton";
import { spelled } from "../controls/keys";
import { onDemand } from "../controls/onDemand";
import { inform } from "../controls/toasts";
import { useThread, useView } from "../thread/context";
import { focusComposer } from "../thread/focus";
import { useModelTitle } from "../workspace/agents";
import { useCompletion } from "./completion";
import { useHistory } from "./history";
import {
  AttachButton,
  attachPaths,
  DraftImages,
  IMAGE_FILE,
  ONLY_IMAGES,
  pasteImages,
  takeDroppedFiles,
} from "./Images";
import { useLineup } from "./lineup";
import { Mentioned } from "./Mentioned";
import { ModelPicker } from "./ModelPicker";
import { mentionFrom } from "./mentions";
import { useNextMode } from "./options";
import { Sandbox } from "./Sandbox";
import { Sending } from "./Sending";
import { EditApproval, SessionOptions } from "./SessionControls";
import { Suggestions } from "./Suggestions";
import { useCanSteer } from "./steering";
import { Usage } from "./Usage";

const Racers = onDemand(async () => (await import("./Racers")).Racers);

export function Composer({ onSend }: { onSend: () => void }): JSX.Element {
  const thread = useThread();
  const { draft } = thread;
  const { text, attaching } = useStore(draft.store);
  const model = useView((view) => view.state.summary.model);
  const isBusy = useView((view) => "since" in view.state.turn);
  const isSandboxed = useView((view) => view.state.sandbox !== null);
  const steers = useView((view) => view.session.agent.steers);
  const mustQueue = !useCanSteer(text) && isBusy;
  const agent = useModelTitle(model);
  const input = useRef<HTMLTextAreaElement>(null);
  const hasImages = useView((view) => view.state.images.length > 0);
  const cwd = useView((view) => view.state.summary.cwd);
  const { picks, start } = useLineup();
  const isStarting = useStore(draft.store, (state) => state.sending.length > 0);
  const canSend = picks
    ? text.trim() !== "" && picks.models.length > 1 && !isStarting
    : text.trim() !== "" || hasImages || attaching.length > 0;
  const [caret, setCaret] = useState(0);
  const history = useHistory(text, (prompt) => draft.type(prompt));
  // A list of completions would take the arrow keys from the history.
  const completion = useCompletion(history.isRecalled ? "" : text, caret, replace);
  const nextMode = useNextMode();
  // Until the agent has started, it is not known whether Shift+Tab has modes to step through.
  const awaitsModes = useView(({ session }) => session.agent.images === null && !!model?.startsWith("acp:"));

  function replace(start: number, end: number, words: string): void {
    const box = input.current;
    box?.setRangeText(words, start, end, "end");
    if (box) typed(box);
  }

  function typed(box: HTMLTextAreaElement): void {
    draft.type(box.value);
    setCaret(box.selectionEnd);
  }

  const dropped = useEffectEvent((paths: string[]) => {
    const images = paths.filter((path) => IMAGE_FILE.test(path));
    const others = paths.filter((path) => !images.includes(path));
    if (others.length > 0 && !IS_LOCAL) inform(ONLY_IMAGES);
    const mentions = IS_LOCAL ? others.map((path) => mentionFrom(cwd, path)) : [];
    const at = input.current?.selectionEnd ?? 0;
    input.current?.focus();
    if (mentions.length > 0) replace(at, at, `${/\S/.test(text.charAt(at - 1)) ? " " : ""}${mentions.join(" ")} `);
    attachPaths(thread, images);
  });
  useEffect(() => {
    const listening = onDrop((paths) => dropped(paths));
    return () => void listening.then((stop) => stop());
  }, []);

  useEffect(() => takeDroppedFiles(thread), [thread]);

  useLayoutEffect(() => {
    focusComposer();
    input.current?.setSelectionRange(input.current.value.length, input.current.value.length);
  }, []);

  /** Whether the agent takes a message during its turn is for the core to say, since it may only be starting. */
  async function send(queues: boolean): Promise<void> {
    if (!canSend) return;
    onSend();
    focusComposer();
    await draft.send(picks ? start : (message) => call(queues ? "agent_prompt" : "agent_steer", message));
  }

  const stop = (): Promise<null> => thread.stop();

  function onKeyDown(event: KeyboardEvent): void {
    if (completion.takes(event) || history.takes(event)) {
      event.preventDefault();
    } else if (event.key === "Enter" && !event.shiftKey && !isTouch()) {
      event.preventDefault();
      // A key that is still held from pressing a button, which then passed the focus here, sends nothing.
      if (!event.repeat) void send(event.altKey);
    } else if ((nextMode || awaitsModes) && event.code === "Tab" && event.shiftKey) {
      event.preventDefault();
      void nextMode?.();
    } else if (event.key === "Escape" && isBusy) {
      void stop();
    }
  }

  return (
    <div className="composer">
      <Sending />
      {picks && <Racers />}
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
          placeholder={picks ? "One task for all of them" : placeholder(isBusy, steers, model ? agent : "an agent")}
          value={text}
          aria-autocomplete="list"
          aria-controls={completion.suggestions.length > 0 ? "suggestions" : undefined}
          aria-activedescendant={completion.active === undefined ? undefined : `suggestion-${completion.active}`}
          onChange={(event) => typed(event.target)}
          onSelect={(event) => setCaret(event.currentTarget.selectionEnd)}
          onPaste={(event) => pasteImages(thread, event)}
          onBlur={() => draft.save()}
          onKeyDown={onKeyDown}
        />
      </div>
      <Mentioned text={text} />
      <div className="composer-bar">
        <div className="composer-options">
          <ModelPicker />
          {!picks && <SessionOptions />}
          {model && !picks && !isSandboxed && <EditApproval />}
          <Sandbox />
        </div>
        <Usage />
        <AttachButton />
        {isBusy && (
          <IconButton icon={Square} label="Stop" shortcut="Esc" className="stop" data-testid="stop" onClick={stop} />
        )}
        {isBusy && canSend && !mustQueue && (
          <IconButton
            icon={ListPlus}
            label="Queue for after this turn"
            shortcut="Alt+Enter"
            className="stop"
            data-testid="queue"
            onClick={() => send(true)}
          />
        )}
        {(canSend || !isBusy) && (
          <IconButton
            icon={mustQueue ? ListPlus : ArrowUp}
            label={picks ? "Start the race" : mustQueue ? "Queue" : isBusy ? "Send into this turn" : "Send"}
            shortcut="Enter"
            className="send"
            data-testid="send"
            disabled={!canSend}
            onClick={() => send(false)}
          />
        )}
      </div>
    </div>
  );
}

function placeholder(isBusy: boolean, steers: boolean, agent: string): string {
  if (!isBusy) return isTouch() ? `Message ${agent}` : `Message ${agent} · @ for files, / for commands`;
  if (isTouch()) return steers ? `Steer ${agent}` : "Write a follow-up";
  return steers
    ? `Steer ${agent} now · ${spelled("Alt+Enter")} queues for after the turn`
    : "Write a follow-up; it is sent when this turn ends";
}
