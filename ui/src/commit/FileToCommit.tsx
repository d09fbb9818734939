import { ChevronRight } from "lucide-react";
import { type JSX, useEffect, useEffectEvent, useRef, useState } from "react";
import { type CommitFile, callInParts, type FileDiff, messageOf } from "../backend";
import { visible } from "../controls/format";
import { Path } from "../controls/Path";
import { whileWanted } from "../controls/whileWanted";
import { Counts } from "../diff/Counts";
import { DiffView } from "../diff/DiffView";
import { useThread } from "../thread/context";

const SIGHTS = { seen: "", unseen: "Not seen", changedSinceSeen: "Changed since seen" };
const STATUS: Partial<Record<CommitFile["status"], string>> = { created: "New", deleted: "Deleted" };

type Props = {
  file: CommitFile;
  hunks: number[];
  onChoose: (isChosen: boolean) => void;
  onToggleHunk: (hunk: number) => void;
  onOthersEdits: (isChosen: boolean) => void;
  /** The end of its diff has been on screen. */
  onRead: () => void;
};

export function FileToCommit({ file, hunks, onChoose, onToggleHunk, onOthersEdits, onRead }: Props): JSX.Element {
  const threadId = useThread().id;
  const { id, path, status, sight, cautions, idAsOnDisk, partner } = file;
  const [isOpen, setOpen] = useState(false);
  const [diff, setDiff] = useState<FileDiff | string>();
  useEffect(() => {
    if (!isOpen) return;
    return whileWanted(
      callInParts("commit_diff", { threadId, file: { id, path } }),
      (diff) => setDiff(diff ?? "It is not text, so there are no lines to show."),
      (error) => setDiff(messageOf(error)),
    );
  }, [isOpen, threadId, id, path]);
  const end = useRef<HTMLDivElement>(null);
  const read = useEffectEvent(onRead);
  useEffect(() => {
    // A long diff scrolls in a box of its own, whose end says nothing.
    if (!isOpen || !end.current || end.current.parentElement?.querySelector(".diff-scroller")) return;
    const observer = new IntersectionObserver((sightings) => sightings.at(-1)?.isIntersecting && read());
    observer.observe(end.current);
    return () => observer.disconnect();
  }, [isOpen, diff]);
  const renamed = partner && `Renamed ${status === "deleted" ? "to" : "from"} ${visible(partner)}`;
  const isPartly = hunks.length > 0 && hunks.length < cautions.length;

  const aboveHunk = (hunk: number): JSX.Element => (
    <label className="row">
      <input type="checkbox" checked={hunks.includes(hunk)} onChange={() => onToggleHunk(hunk)} />
      {hunk + 1} of {cautions.length}
      {cautions[hunk] && <span className="warn clipped">{cautions[hunk]}</span>}
    </label>
  );

  return (
    <div className="commit-file" data-testid="commit-file" data-path={path}>
      <div className="row">
        <input
          type="checkbox"
          aria-label={`Commit ${visible(path)}`}
          checked={hunks.length > 0}
          ref={(box) => void (box && (box.indeterminate = isPartly))}
          onChange={() => onChoose(hunks.length === 0)}
        />
        <button type="button" className="row" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <ChevronRight className="chevron" />
          <Path path={path} />
          {file.added + file.removed > 0 && <Counts files={[file]} />}
          <span className="muted small clipped">
            {isPartly ? `${hunks.length} of ${cautions.length} hunks` : (renamed ?? STATUS[status])}
          </span>
          <span className="spacer" />
          <span className="warn small">{SIGHTS[sight]}</span>
        </button>
      </div>
      {[...new Set(cautions)].map(
        (caution) =>
          caution && (
            <p key={caution} className="warn small">
              {caution}
            </p>
          ),
      )}
      {idAsOnDisk && (
        <label className="row muted small">
          <input
            type="checkbox"
            checked={id === idAsOnDisk}
            onChange={(event) => onOthersEdits(event.target.checked)}
          />
          Also commit the file's other edits, which are not this thread's
        </label>
      )}
      {isOpen && typeof diff === "string" && <p className="muted small">{diff}</p>}
      {isOpen && typeof diff === "object" && (
        <DiffView
          diff={diff}
          aboveHunk={cautions.length > 1 ? aboveHunk : undefined}
          isDimmed={(hunk) => !hunks.includes(cautions.length > 1 ? hunk : 0)}
        />
      )}
      {isOpen && diff && <div ref={end} />}
    </div>
  );
}
