// The rows of the review that are not lines of a diff.

import { Check, ChevronRight, FileSymlink } from "lucide-react";
import { type JSX, use, useEffect, useEffectEvent, useRef } from "react";
import { Banner } from "../controls/Banner";
import { visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { spelled } from "../controls/keys";
import { Path } from "../controls/Path";
import { Counts } from "../diff/Counts";
import { showFile } from "../workspace/requests";
import { Committed } from "./committed";
import { STATUS } from "./FileTree";
import { hunkCount, type Part, whyFolded } from "./outline";
import { KEEP, REVERT, type VerdictsOn } from "./verdicts";

/** The title that stays at the top covers this much of the list. */
const TITLE_PX = 34;

type Props = { part: Part; verdictsOn: VerdictsOn };

export function FileTitle({ part, verdictsOn, onToggle }: Props & { onToggle: () => void }): JSX.Element {
  const { file, compared, isFolded } = part;
  const { keep, revert, isFinal } = verdictsOn(part);
  const isCommitted = use(Committed).has(file.path);
  const line = compared?.diff?.sections.find((section) => section.type === "hunk")?.newStart;
  return (
    <div className="row file-bar" data-testid="file-title" data-path={file.path}>
      <button
        type="button"
        className="row file-name"
        aria-expanded={!isFolded}
        disabled={file.status === "reverted"}
        onClick={onToggle}
      >
        <ChevronRight className="chevron" />
        <Path path={file.path} />
        {file.added + file.removed > 0 && <Counts files={[file]} />}
        {file.oldPath ? (
          <span className="muted small clipped old-path" title={visible(file.oldPath)}>
            Renamed from {visible(file.oldPath)}
          </span>
        ) : (
          <span className="muted small">
            {(file.status !== "reverted" && whyFolded(file.path)) || STATUS[file.status]}
          </span>
        )}
      </button>
      {isCommitted && <span className="muted small committed">Committed</span>}
      {file.status !== "deleted" && (
        <IconButton icon={FileSymlink} label="Open the file" onClick={() => showFile(file.path, line)} />
      )}
      <button type="button" className="quiet" disabled={!keep || file.mark === "kept"} onClick={() => keep?.()}>
        Keep file
      </button>
      <button
        type="button"
        className="quiet"
        hidden={isFinal}
        disabled={!revert}
        // The second click of a double click could land on another file's button.
        onClick={(event) => event.detail < 2 && revert?.()}
      >
        Revert file
      </button>
    </div>
  );
}

export function FileNotes({ part: { file, compared, rows } }: { part: Part }): JSX.Element {
  return (
    <div className="file-notes stack">
      {file.doubt && <Banner level="warning" text={`This may not be the agent's work. ${file.doubt}`} />}
      {compared?.error && <Banner level="error" text={compared.error} />}
      {compared?.notes.map((note) => (
        <Banner key={note} level="info" text={note} />
      ))}
      {rows?.length === 0 && <Banner level="info" text="The file is empty." />}
    </div>
  );
}

export function HunkBar({ part, verdictsOn, hunk }: Props & { hunk: number }): JSX.Element {
  const { keep, revert, isFinal } = verdictsOn(part);
  return (
    <>
      <span className="spacer">
        {hunk + 1} of {hunkCount(part)}
      </span>
      {part.file.mark === "kept" || part.compared?.keptHunks.includes(hunk) ? (
        <span className="row good kept">
          <Check /> Kept
        </span>
      ) : (
        <button
          type="button"
          className="quiet"
          data-testid="keep-hunk"
          title={spelled(KEEP)}
          disabled={!keep}
          onClick={() => keep?.(hunk)}
        >
          Keep
        </button>
      )}
      <button
        type="button"
        className="quiet"
        data-testid="revert-hunk"
        title={spelled(REVERT)}
        hidden={isFinal}
        disabled={!revert}
        onClick={(event) => event.detail < 2 && revert?.(hunk)}
      >
        Revert
      </button>
    </>
  );
}

/** A file counts as seen once its end has been on screen. */
export function FileEnd({ onSeen }: { onSeen: (() => void) | undefined }): JSX.Element {
  const end = useRef<HTMLDivElement>(null);
  const seen = useEffectEvent(() => onSeen?.());
  const isAwaited = onSeen !== undefined;
  useEffect(() => {
    if (!isAwaited || !end.current) return;
    const observer = new IntersectionObserver((sightings) => sightings.at(-1)?.isIntersecting && seen(), {
      root: end.current.closest(".diff.fills"),
      rootMargin: `-${TITLE_PX}px 0px 0px`,
    });
    observer.observe(end.current);
    return () => observer.disconnect();
  }, [isAwaited]);
  return <div ref={end} className="file-end" />;
}
