// A request for permission. It can be answered only while what it asks about is on screen, and has been for a moment.

import { ArrowDown } from "lucide-react";
import { type JSX, useRef } from "react";
import type { Decision } from "../backend";
import { plural } from "../controls/format";
import { useEntry } from "../thread/useEntry";
import { useDetail } from "../toolcall/useDetail";
import { Answers } from "./Answers";
import { Request } from "./Request";
import { useOverflow } from "./useOverflow";
import { useSight } from "./useSight";

export function Permission({ decision }: { decision: Decision }): JSX.Element {
  const box = useRef<HTMLElement>(null);
  const entry = useEntry(decision.entryId);
  const tool = entry?.kind === "tool" ? entry : undefined;
  const detail = useDetail(decision.entryId, tool?.revision ?? 0, true);
  const isLoaded = tool !== undefined && tool.revision === (detail?.revision ?? 0);
  const content = JSON.stringify([tool?.label, tool?.command, detail?.revision]);
  const { hasMore, hasShownEnd, hasShownChanges, pageDown } = useOverflow(box, content);
  // Padding can push the part of a command that matters out of sight.
  const unreadCommand = hasShownEnd ? null : tool?.command;
  const isRead = !unreadCommand && hasShownChanges;
  const { isSeen, bringIntoView } = useSight(box, `${content} ${isRead}`);

  return (
    <>
      <div className="card request" data-asking="true">
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard */}
        <section ref={box} tabIndex={0} aria-label="The request" data-testid="request">
          <div className="tool-detail">
            {tool && (detail || isLoaded) && <Request decision={decision} tool={tool} detail={detail} />}
          </div>
        </section>
        {hasMore && (
          <button
            type="button"
            className="more-below floating"
            data-testid={unreadCommand ? "long-command" : isRead ? "more-below" : "more-changes"}
            onClick={pageDown}
          >
            <ArrowDown />{" "}
            {unreadCommand
              ? `${lengthOf(unreadCommand)}Read to the end to allow it`
              : isRead
                ? "More below"
                : "See every hunk to allow it"}
          </button>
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
