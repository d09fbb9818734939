// Comments on the lines of a diff. They go to the agent with the next prompt, or by themselves.

import { MessageSquare, X } from "lucide-react";
import { type JSX, type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { create, useStore } from "zustand";
import { useShallow } from "zustand/shallow";
import { type Comment, call, type FileDiff } from "../backend";
import { useAction } from "../controls/actions";
import { plural, visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { matches, spelled } from "../controls/keys";
import { type DiffLine, linesAround } from "../diff/rows";
import { useThread, useView } from "../thread/context";
import type { OpenThread } from "../thread/OpenThread";
import { useUnsent } from "../thread/useUnsent";

const PREFIX = "comment/";
const SEND = "Mod+Enter";

/** The name of the half-written comment whose box has the focus, or is about to. */
const useWriting = create<{ name?: string }>(() => ({}));

function blankOn(path: string, { type, oldNumber, newNumber, spans }: DiffLine): Comment {
  return { path, line: newNumber ?? oldNumber ?? 0, removed: type === "removed", quote: spans.join(""), text: "" };
}

function nameOf({ path, line, removed }: Comment): string {
  return `${PREFIX}${removed ? "-" : "+"}${line} ${path}`;
}

/** Another view of the file may have other text at that number. The core trims a quote, and cuts a long one. */
function isOn(blank: Comment, comment: Comment): boolean {
  const isSameText = blank.quote.trim().startsWith(comment.quote.trim().replace(/…$/, ""));
  return nameOf(blank) === nameOf(comment) && isSameText;
}

function useHalfWritten(): string[] {
  const { store } = useThread().unsent;
  return useStore(
    store,
    useShallow((all) => Object.keys(all).filter((name) => name.startsWith(PREFIX) && all[name])),
  );
}

/** It is forgotten first, so that a second Enter finds nothing to add. */
async function add({ id: threadId, unsent }: OpenThread, name: string): Promise<void> {
  const comment = unsent.store.getState()[name] as Comment | undefined;
  unsent.keep(name, undefined);
  try {
    if (comment?.text.trim()) await call("comment_add", { threadId, comment });
  } catch (error) {
    unsent.keep(name, comment);
    throw error;
  }
}

export function useLineComments(): {
  begin: (diff: FileDiff, line: DiffLine) => void;
  under: (diff: FileDiff, line: DiffLine) => ReactNode;
} {
  const { unsent } = useThread();
  const comments = useView((view) => view.state.comments);
  const halfWritten = useHalfWritten();

  function begin(diff: FileDiff, line: DiffLine): void {
    const blank = blankOn(diff.path, line);
    const name = nameOf(blank);
    const around = line.newNumber === null ? undefined : linesAround(diff, line.newNumber);
    if (!halfWritten.includes(name)) unsent.keep(name, { ...blank, around });
    useWriting.setState({ name });
  }

  function under(diff: FileDiff, line: DiffLine): ReactNode {
    if (comments.length + halfWritten.length === 0) return null;
    const blank = blankOn(diff.path, line);
    return (
      <>
        {comments
          .filter((comment) => isOn(blank, comment))
          .map((comment, index) => (
            <div key={index} className="line-comment row">
              <MessageSquare className="muted" />
              <p className="spacer">{comment.text}</p>
              <Remove comment={comment} />
            </div>
          ))}
        {halfWritten.includes(nameOf(blank)) && <Box blank={blank} />}
      </>
    );
  }

  return { begin, under };
}

function Box({ blank }: { blank: Comment }): JSX.Element | null {
  const thread = useThread();
  const name = nameOf(blank);
  const [comment, keep, forget] = useUnsent(name, blank);
  const box = useRef<HTMLTextAreaElement>(null);
  const isWriting = useWriting((writing) => writing.name === name);
  const leave = (): void => useWriting.setState((now) => (now.name === name ? { name: undefined } : now));
  useEffect(() => {
    if (isWriting) box.current?.focus();
  }, [isWriting]);
  useEffect(() => leave, []);

  async function onKeyDown(event: KeyboardEvent): Promise<void> {
    if (event.key !== "Escape" && (event.key !== "Enter" || event.shiftKey)) return;
    event.preventDefault();
    if (event.key === "Escape") return forget();
    await add(thread, name);
    if (matches(event.nativeEvent, SEND) && comment.text.trim()) await call("comments_send", { threadId: thread.id });
  }

  if (!isOn(blank, comment)) return null;
  return (
    <div className="line-comment">
      <textarea
        ref={box}
        className="input"
        rows={2}
        aria-label="Comment"
        placeholder={`A comment for the agent. Enter adds it to your next message, and ${spelled(SEND)} sends it now.`}
        value={comment.text}
        onChange={(event) => keep({ ...comment, text: event.target.value })}
        onFocus={() => useWriting.setState({ name })}
        onBlur={leave}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}

function Remove({ comment }: { comment: Comment }): JSX.Element {
  const threadId = useThread().id;
  return <IconButton icon={X} label="Remove comment" onClick={() => call("comment_remove", { threadId, comment })} />;
}

/** Half-written ones are listed too, since their boxes may be far away in the diff. */
export function UnsentComments(): JSX.Element | null {
  const thread = useThread();
  const comments = useView((view) => view.state.comments);
  const writing = useWriting((state) => state.name);
  const leftOpen = useStore(
    thread.unsent.store,
    useShallow((all) =>
      Object.entries(all)
        .flatMap(([name, value]) => (name.startsWith(PREFIX) && name !== writing && value ? [value as Comment] : []))
        .filter(({ text }) => text.trim()),
    ),
  );
  // The comments stay listed until the turn that takes them has its agent.
  const isTaken = useView(({ state }) => state.turn.phase === "starting");
  const isSending = useRef(false);

  async function send(): Promise<void> {
    if (isSending.current) return;
    isSending.current = true;
    await call("comments_send", { threadId: thread.id }).finally(() => (isSending.current = false));
  }

  const maySend = comments.length > 0 && !isTaken;
  useAction({ id: "comments.send", title: "Send the comments" }, maySend ? send : undefined);
  if (comments.length + leftOpen.length === 0) return null;
  return (
    <section className="queue" aria-label="Comments for the next message" data-testid="comments">
      {comments.length > 0 && (
        <div className="row">
          <p className="muted small spacer">With your next message: {plural(comments.length, "comment")}</p>
          <button
            type="button"
            className="quiet"
            data-testid="send-comments"
            disabled={!maySend}
            onClick={(event) => event.detail < 2 && send()}
          >
            Send now
          </button>
        </div>
      )}
      {comments.map((comment, index) => (
        <Listed key={index} comment={comment}>
          <Remove comment={comment} />
        </Listed>
      ))}
      {leftOpen.map((comment) => (
        <Listed key={nameOf(comment)} comment={comment}>
          <span className="warn small">Not added yet</span>
          <button type="button" className="quiet" onClick={() => add(thread, nameOf(comment))}>
            Add
          </button>
          <IconButton icon={X} label="Discard comment" onClick={() => thread.unsent.keep(nameOf(comment), undefined)} />
        </Listed>
      ))}
    </section>
  );
}

function Listed({ comment, children }: { comment: Comment; children: ReactNode }): JSX.Element {
  return (
    <div className="row">
      <span className="clipped spacer">
        <span className="mono muted">
          {visible(comment.path)}:{comment.line}
        </span>{" "}
        {comment.text}
      </span>
      {children}
    </div>
  );
}
