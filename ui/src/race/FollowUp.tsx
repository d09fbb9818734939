// One message for all that are still in the race.

import { ArrowUp } from "lucide-react";
import { type JSX, type KeyboardEvent, useEffect, useMemo } from "react";
import { useStore } from "zustand";
import { call } from "../backend";
import { isTouch } from "../backend/platform";
import { FOLLOW_UP } from "../composer/lineup";
import { IconButton } from "../controls/IconButton";
import { focusComposer } from "../thread/focus";
import { Unsent } from "../thread/Unsent";

/** What is half written is stored with the thread `keptIn`. */
export function FollowUp({ raceId, keptIn, count }: { raceId: string; keptIn: string; count: number }): JSX.Element {
  const unsent = useMemo(() => new Unsent(keptIn), [keptIn]);
  useEffect(() => void unsent.load().then(focusComposer), [unsent]);
  const typed = (): string => (unsent.store.getState()[FOLLOW_UP] as string | undefined) ?? "";
  const text = useStore(unsent.store, typed);

  async function send(): Promise<void> {
    const message = typed();
    if (!message.trim()) return;
    unsent.keep(FOLLOW_UP, undefined);
    try {
      await call("race_send", { raceId, text: message });
    } catch (error) {
      unsent.keep(FOLLOW_UP, [message, typed()].filter(Boolean).join("\n\n"));
      throw error;
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing || isTouch()) return;
    event.preventDefault();
    if (!event.repeat) void send();
  }

  return (
    <div className="dock column">
      <div className="composer follow-up">
        <div className="composer-text" data-copy={text.slice(0, 3000)}>
          <textarea
            id="composer"
            data-testid="follow-up"
            rows={1}
            aria-label="Follow-up for all"
            placeholder={`Send a follow-up to all ${count}`}
            value={text}
            onChange={(event) => unsent.keep(FOLLOW_UP, event.target.value)}
            onKeyDown={onKeyDown}
          />
        </div>
        <div className="composer-bar">
          <IconButton
            icon={ArrowUp}
            label="Send to all"
            shortcut="Enter"
            className="send"
            disabled={!text.trim()}
            onClick={send}
          />
        </div>
      </div>
    </div>
  );
}
