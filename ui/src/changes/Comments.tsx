// Comments on the lines of a diff. They go to the agent with the next prompt.

import { MessageSquare, X } from "lucide-react";
import { type JSX, type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import { type Comment, call } from "../backend";
import { plural, visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import type { DiffLine } from "../diff/rows";
import { useThread, useView } from "../thread/context";

type Place = Pick<Comment, "path" | "line" | "removed">;

function placeOf(path: string, { type, oldNumber, newNumber }: DiffLine): Place {
  return { path, line: newNumber ?? oldNumber ?? 0, removed: type === "removed" };
}

export function useLineComments(): {
  begin: (path: string, line: DiffLine) => void;
  under: (path: string, line: DiffLine) => ReactNode;
} {
  const threadId = useThread().id;
  const comments = useView((view) => view.state.comments);
  const [writing, setWriting] = useState<Place | null>(null);
  // The box is unmounted when it scrolls out of view.
  const typed = useRef("");

  function under(path: string, line: DiffLine): ReactNode {
    const place = placeOf(path, line);
    const isHere = (other: Place | null): boolean =>
      other?.path === path && other.line === place.line && other.removed === place.removed;
    async function onKeyDown(event: KeyboardEvent): Promise<void> {
      if (event.key !== "Escape" && (event.key !== "Enter" || event.shiftKey)) return;
      event.preventDefault();
      const comment = { ...place, quote: line.spans.join(""), text: typed.current };
      if (event.key === "Enter" && comment.text.trim()) await call("comment_add", { threadId, comment });
      typed.current = "";
      setWriting(null);
    }
    return (
      <>
        {comments.filter(isHere).map((comment, index) => (
          <div key={index} className="line-comment row">
            <MessageSquare className="muted" />
            <p className="spacer">{comment.text}</p>
            <Remove comment={comment} />
          </div>
        ))}
        {isHere(writing) && (
          <div className="line-comment">
            <textarea
              className="input"
              rows={2}
              aria-label="Comment"
              placeholder="A comment for the agent. Enter adds it to your next message."
              // biome-ignore lint/a11y/noAutofocus: the user has just asked to write here
              autoFocus
              defaultValue={typed.current}
              onChange={(event) => (typed.current = event.target.value)}
              onKeyDown={onKeyDown}
            />
          </div>
        )}
      </>
    );
  }

  return { begin: (path, line) => setWriting(placeOf(path, line)), under };
}

function Remove({ comment }: { comment: Comment }): JSX.Element {
  const threadId = useThread().id;
  return <IconButton icon={X} label="Remove comment" onClick={() => call("comment_remove", { threadId, comment })} />;
}

export function UnsentComments(): JSX.Element | null {
  const comments = useView((view) => view.state.comments);
  // Images in the composer would go with any message.
  const hasImages = useView((view) => view.state.images.length > 0);
  const { draft } = useThread();
  if (comments.length === 0) return null;
  return (
    <section className="queue" aria-label="Comments for the next message" data-testid="comments">
      <div className="row">
        <p className="muted small spacer">With your next message: {plural(comments.length, "comment")}</p>
        <button
          type="button"
          className="quiet"
          data-testid="send-comments"
          disabled={hasImages}
          onClick={(event) => event.detail < 2 && draft.sendInstead("Please address my comments.")}
        >
          Send now
        </button>
      </div>
      {comments.map((comment, index) => (
        <div key={index} className="row">
          <span className="clipped spacer">
            <span className="mono muted">
              {visible(comment.path)}:{comment.line}
            </span>{" "}
            {comment.text}
          </span>
          <Remove comment={comment} />
        </div>
      ))}
    </section>
  );
}
