// The preview of what a worktree's changes would do to the project, and the button that does it.

import "./worktree.css";
import { ChevronRight, LoaderCircle } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { call, type FileDiff, type IncomingFile, type Preview, type ThreadSummary } from "../backend";
import { Banner } from "../controls/Banner";
import { baseName, plural, visible } from "../controls/format";
import { Modal, ModalButtons } from "../controls/Modal";
import { inform } from "../controls/toasts";
import { useAttempt } from "../controls/useAttempt";
import { DiffView } from "../diff/DiffView";
import { useModelTitle } from "../workspace/agents";
import { bringBack, mayHaveLost, useBringingBack } from "./commands";

const UNFOLDED_AT_FIRST = 5;
const MOST_LISTED = 300;
const CHANGES = { added: "new", changed: "", deleted: "deleted", leftBehind: "stays in the worktree" };

export function BringBack(): JSX.Element | null {
  const { thread, keeps } = useBringingBack();
  return thread && <Dialog thread={thread} keeps={keeps} />;
}

function Dialog({ thread, keeps }: { thread: ThreadSummary; keeps: boolean }): JSX.Element {
  const { id: threadId, project, model, race } = thread;
  const agent = useModelTitle(model);
  const [preview, setPreview] = useState<Preview | null>(null);
  const [unticked, setUnticked] = useState<ReadonlySet<string>>(new Set());
  const { busy, error, attempt } = useAttempt();
  const look = async (): Promise<void> => setPreview(await call("worktree_preview", { threadId }));
  useEffect(() => void attempt(look), []);

  const name = baseName(project);
  const files = preview?.files ?? [];
  const offered = files.filter((file) => file.change !== "leftBehind");
  const written = offered.filter((file) => !unticked.has(file.path));
  const conflicts = written.filter((file) => file.conflict).length;
  const left = files.length - offered.length;

  function toggle(path: string): void {
    const next = new Set(unticked);
    // A renamed file's old name cannot go unless its new one comes.
    if (next.delete(path)) next.delete(files.find((file) => file.path === path)?.renamedTo ?? path);
    else for (const file of files) if (file.path === path || file.renamedTo === path) next.add(file.path);
    setUnticked(next);
  }

  async function apply(to: string): Promise<void> {
    try {
      await call(keeps ? "race_keep" : "worktree_apply", { threadId, to, files: written.map((file) => file.path) });
    } catch (error) {
      await look();
      throw error;
    }
    bringBack(null);
    inform(
      `Changed ${plural(written.length, "file")} in ${name}${conflicts ? `, ${conflicts} with conflicts to resolve` : ""}.`,
    );
  }

  return (
    <Modal
      title={keeps ? `Keep ${race?.number} · ${agent}` : `Bring changes back to ${name}`}
      className="bring-back"
      onClose={() => bringBack(null)}
    >
      <p className="muted row" role="status">
        {!preview && !error && (
          <>
            <LoaderCircle className="spin" /> Comparing the worktree with the project…
          </>
        )}
        {preview &&
          files.length === 0 &&
          (preview.editedSince.length > 0
            ? visible(`There is nothing new. ${mayHaveLost(preview.editedSince)}`)
            : "The project already has every change in the worktree.")}
        {written.length > 0 &&
          `${plural(written.length, "file")} will change in the project's folder. Nothing is committed or staged, and it can be undone.`}
      </p>
      {keeps && <p className="muted">The other threads are stopped and archived. Their worktrees stay.</p>}
      {conflicts > 0 && (
        <Banner
          level="warning"
          text={`Both sides changed ${plural(conflicts, "file")} in the same place. Where both have text, the file gets both versions between conflict markers, for you to resolve.`}
        />
      )}
      {left > 0 && (
        <Banner
          level="warning"
          text={`${plural(left, "file")} cannot be brought back, so the project keeps its own. Copy what you need from the worktree.`}
        />
      )}
      {preview && files.length > 0 && (
        <div className="incoming" key={preview.to}>
          {files.slice(0, MOST_LISTED).map((file, index) => (
            <File
              key={file.path}
              threadId={threadId}
              preview={preview}
              file={file}
              unfolded={index < UNFOLDED_AT_FIRST}
              checked={!unticked.has(file.path)}
              onToggle={() => toggle(file.path)}
            />
          ))}
          {files.length > MOST_LISTED && (
            <p className="muted">And {plural(files.length - MOST_LISTED, "more file")}.</p>
          )}
        </div>
      )}
      {error && <Banner level="error" text={error} />}
      <ModalButtons onCancel={() => bringBack(null)}>
        {offered.length > 1 && (
          <button
            type="button"
            className="button"
            onClick={() => setUnticked(new Set(written.length > 0 ? offered.map((file) => file.path) : []))}
          >
            {written.length > 0 ? "Untick all" : "Tick all"}
          </button>
        )}
        <button
          type="button"
          className="button primary"
          disabled={busy || (written.length === 0 && !(keeps && preview && offered.length === 0))}
          onClick={() => preview && attempt(() => apply(preview.to))}
        >
          {`${keeps ? "Keep" : "Bring back"}${conflicts > 0 ? " with conflicts" : ""}`}
        </button>
      </ModalButtons>
    </Modal>
  );
}

type FileProps = {
  threadId: string;
  preview: Preview;
  file: IncomingFile;
  unfolded: boolean;
  checked: boolean;
  onToggle: () => void;
};

function File({ threadId, preview, file, unfolded, checked, onToggle }: FileProps): JSX.Element {
  const { from, to, reasons } = preview;
  const { path, change, conflict, renamedTo } = file;
  const hasDiff = change !== "leftBehind";
  const [isOpen, setOpen] = useState(unfolded && hasDiff);
  const [diff, setDiff] = useState<FileDiff | null>();
  useEffect(() => {
    if (isOpen) void call("worktree_diff", { threadId, from, to, path }).then(setDiff);
  }, [isOpen, threadId, from, to, path]);
  return (
    <div className="incoming-file" data-testid="incoming-file">
      <input
        type="checkbox"
        aria-label={`Bring back ${visible(path)}`}
        checked={checked && hasDiff}
        disabled={!hasDiff}
        onChange={onToggle}
      />
      <button type="button" aria-expanded={isOpen} disabled={!hasDiff} onClick={() => setOpen(!isOpen)}>
        <ChevronRight className="chevron" />
        <span className="clipped mono">{visible(path)}</span>
        <span className="muted small">{renamedTo ? `renamed to ${visible(renamedTo)}` : CHANGES[change]}</span>
        <span className="spacer" />
        {conflict && <span className="warn small">Conflict</span>}
      </button>
      {!hasDiff && <p className="muted">{visible(reasons[path] ?? "")}</p>}
      {isOpen && diff && <DiffView diff={diff} />}
      {isOpen && diff === null && <p className="muted">It is binary, or too large to show.</p>}
    </div>
  );
}
