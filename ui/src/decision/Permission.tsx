// A request for permission. It can be answered only while what it asks about is on screen, and has been for a moment.

import { ArrowDown, ArrowDownToLine } from "lucide-react";
import { type JSX, type KeyboardEvent, useRef } from "react";
import type { Decision } from "../backend";
import { useAction } from "../controls/actions";
import { plural } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { useEntry } from "../thread/useEntry";
import { useDetail } from "../toolcall/useDetail";
import { Answers } from "./Answers";
import { Request } from "./Request";
import { TO_END } from "./shortcuts";
import { useOverflow } from "./useOverflow";
import { useSight } from "./useSight";

export function Permission({ decision }: { decision: Decision }): JSX.Element {
  const box = useRef<HTMLElement>(null);
  const entry = useEntry(decision.entryId);
  const tool = entry?.kind === "tool" ? entry : undefined;
  const detail = useDetail(decision.entryId, tool?.revision ?? 0, true);
  const isLoaded = tool !== undefined && tool.revision === (detail?.revision ?? 0);
  const content = JSON.stringify([tool?.label, tool?.command, detail?.revision]);
  const { hasMore, hasShownEnd, hasShownChanges, pageDown, skipToEnd } = useOverflow(box, content);
  // Padding can push the part of a command that matters out of sight.
  const unreadCommand = hasShownEnd ? null : tool?.command;
  // Only unchanged lines follow an edit's last change.
  const isEdit = tool?.command === null && (detail?.diffs.length ?? 0) > 0;
  const isRead = hasShownChanges && (hasShownEnd || isEdit);
  const { isSeen, bringIntoView } = useSight(box, `${content} ${isRead}`);
  useAction(
    { id: "question.end", title: "Go to the end of the request", shortcut: TO_END },
    hasMore ? skipToEnd : undefined,
  );

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "End") return;
    event.preventDefault();
    skipToEnd();
  }

  return (
    <>
      <div className="card request" data-asking="true">
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard */}
        <section ref={box} tabIndex={0} aria-label="The request" data-testid="request" onKeyDown={onKeyDown}>
          <div className="tool-detail">
            {tool && (detail || isLoaded) && <Request decision={decision} tool={tool} detail={detail} />}
          </div>
        </section>
        {hasMore && (
          <div className="more-below floating">
            <button
              type="button"
              className="row"
              data-testid={unreadCommand ? "long-command" : isRead ? "more-below" : "more-to-read"}
              onClick={pageDown}
            >
              <ArrowDown /> {isRead ? "More below" : `${lengthOf(unreadCommand ?? "")}Read to the end to allow it`}
            </button>
            <IconButton icon={ArrowDownToLine} label="Go to the end" shortcut={TO_END} onClick={skipToEnd} />
          </div>
        )}
      </div>
      <Answers
        decision={decision}
        mayReject={isSeen}
        mayAllow={isSeen && isLoaded && isRead}
        bringIntoView={bringIntoView}
        onReadOn={hasMore && !isRead ? pageDown : undefined}
      />
    </>
  );
}

function lengthOf(command: string): string {
  const lines = command.split("\n").length;
  return lines > 1 ? `${plural(lines, "line")}. ` : "";
}
