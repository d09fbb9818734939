import { Ellipsis, GitBranch, Hand, LoaderCircle } from "lucide-react";
import { type JSX, memo } from "react";
import type { ChangeSize, ThreadSummary } from "../backend";
import { age, plural, roughly } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { openMenuWithin } from "../controls/Menu";
import { rename } from "../threadmenu/commands";
import { ThreadMenu } from "../threadmenu/ThreadMenu";
import { useModelTitle } from "../workspace/agents";
import { showThread } from "../workspace/navigation";
import { useOnScreen } from "../workspace/onScreen";
import { titleOf } from "../workspace/threads";

export const ThreadItem = memo(({ thread, now }: { thread: ThreadSummary; now: number }): JSX.Element => {
  const isOpen = useOnScreen((state) => state.open?.id === thread.id);
  const agent = useModelTitle(thread.model);
  const { race } = thread;
  const title = race ? `${race.number} · ${agent}` : titleOf(thread);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the same menu has a button
    <div
      className="thread-item"
      onContextMenu={openMenuWithin}
      onKeyDown={(event) => {
        if (event.key !== "F2") return;
        event.preventDefault();
        rename(thread);
      }}
      data-testid="thread-item"
      data-thread-id={thread.id}
      data-in-race={race && true}
      data-activity={thread.activity}
    >
      <button
        type="button"
        data-row
        aria-current={isOpen}
        title={titleOf(thread)}
        onClick={() => showThread(thread.id)}
      >
        <span className="mark">
          <Mark thread={thread} />
        </span>
        <span className="clipped">{title}</span>
        {thread.branch && !race && <GitBranch className="faint" role="img" aria-label="In a worktree" />}
        {thread.model && !race && (
          <span className="agent" data-testid="thread-agent" title={agent}>
            {agent.split(" ")[0]}
          </span>
        )}
        {/* Both would leave the title too little room, and the order of the rows tells their age. */}
        {thread.changed?.files ? (
          <Size {...thread.changed} />
        ) : (
          <time data-since={thread.updatedAt}>{age(now - thread.updatedAt)}</time>
        )}
      </button>
      <ThreadMenu thread={thread}>
        <IconButton icon={Ellipsis} label={`Actions for ${title}`} className="on-hover" />
      </ThreadMenu>
    </div>
  );
});

function Size({ files, added, removed }: ChangeSize): JSX.Element {
  return (
    <span className="size" data-testid="thread-size">
      {added > 0 && <span className="good">+{roughly(added)}</span>}
      {removed > 0 && <span className="bad">−{roughly(removed)}</span>}
      {added + removed === 0 && plural(files, "file")}
    </span>
  );
}

function Mark({ thread }: { thread: ThreadSummary }): JSX.Element | null {
  if (thread.activity === "waiting") return <Hand className="warn" role="img" aria-label="Waiting for you" />;
  if (thread.activity === "working") return <LoaderCircle className="spin" role="img" aria-label="Working" />;
  return thread.unread ? <span className="dot" role="img" aria-label="Unread" /> : null;
}
