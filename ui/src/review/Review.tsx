// All changed files in one scroll, with their tree beside it.

import { type CSSProperties, type JSX, type KeyboardEvent, useCallback, useEffect, useMemo, useState } from "react";
import { Virtualizer } from "virtua";
import type { ChangedFile, Scope } from "../backend";
import { useLineComments } from "../changes/Comments";
import { useChangesView } from "../changes/store";
import { Divider } from "../controls/Divider";
import { matches } from "../controls/keys";
import { DiffRow } from "../diff/DiffRow";
import { useLayout } from "../preferences/layout";
import { FileEnd, FileNotes, FileTitle, HunkBar } from "./FileRows";
import { FileTree } from "./FileTree";
import { FIND_INPUT, Find, type Found } from "./Find";
import { type Choices, isUnread, Outline, type Part, ROWS_BEFORE_DIFF } from "./outline";
import { useComparisons } from "./useComparisons";
import { useKeys } from "./useKeys";
import { usePlace } from "./usePlace";
import { useVerdicts } from "./verdicts";

const LINE_PX = 20;
const FILES_READ_AHEAD = 2;

type Props = {
  scope: Scope;
  files: ChangedFile[];
  onSeen: (file: ChangedFile) => void;
  /** `files` must be listed again. */
  onStale: () => void;
};

export function startFinding(): void {
  useChangesView.setState({ isFinding: true });
  document.getElementById(FIND_INPUT)?.focus();
}

export function Review({ scope, files, onSeen, onStale }: Props): JSX.Element {
  const { split, isFinding, wantsFocus } = useChangesView();
  const treeHidden = useLayout((layout) => layout.treeHidden);
  const treeEdge = useLayout((layout) => layout.treeEdge);
  const [folded, setFolded] = useState<Choices["folded"]>(new Map());
  const [context, setContext] = useState<Choices["context"]>(new Map());
  const [found, setFound] = useState<Found>({});
  const { comparisons, read, noteKept } = useComparisons(scope);
  const outline = useMemo(
    () => new Outline(files, comparisons, { split, folded, context }),
    [files, comparisons, split, folded, context],
  );
  const { scroller, list, lag, firstInView, lastInView, current, goTo, onScroll } = usePlace(outline);
  const comments = useLineComments();
  const verdictsOn = useVerdicts(scope, onStale, ({ file }, hunk) => {
    if (hunk !== undefined) noteKept(file.path, hunk);
    onSeen(file);
  });
  const enter = (): void => scroller.current?.focus({ preventScroll: true });
  useKeys({ outline, current, goTo, verdictsOn, onComment: comments.begin, onFind: startFinding, enter });

  const { parts } = outline;
  const next = [
    outline.partOf(current?.path),
    ...parts.slice(firstInView, lastInView + 1 + FILES_READ_AHEAD),
    ...parts.slice(Math.max(0, firstInView - FILES_READ_AHEAD), firstInView),
    ...(found.pattern ? parts : []),
  ].find((part) => part && isUnread(part))?.file;
  useEffect(() => next && read(next), [next, comparisons]);
  useEffect(() => () => useChangesView.setState({ isFinding: false }), []);
  useEffect(() => {
    if (!wantsFocus) return;
    useChangesView.setState({ wantsFocus: false });
    if (!document.activeElement?.matches("input, textarea")) enter();
  }, [wantsFocus]);

  function onFound(now: Found): void {
    setFound(now);
    if (now.match) goTo(now.match);
  }

  function stopFinding(): void {
    useChangesView.setState({ isFinding: false });
    setFound({});
    enter();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!matches(event.nativeEvent, "Mod+F")) return;
    event.preventDefault();
    startFinding();
  }

  const pick = useCallback((path: string) => goTo({ path }), [goTo]);
  const isFound = ({ file }: Part, rowInFile: number): true | undefined =>
    (found.match?.path === file.path && found.match.rowInFile === rowInFile) || undefined;
  const top = parts[firstInView];
  const titleOf = (part: Part): JSX.Element => (
    <FileTitle
      part={part}
      verdictsOn={verdictsOn}
      onToggle={() => setFolded(new Map(folded).set(part.file.path, !part.isFolded))}
    />
  );

  function contentOf(part: Part, rowInFile: number): JSX.Element {
    const { file, compared, rows } = part;
    // The title of the file at the top is drawn over the list.
    if (rowInFile === 0) return part === top ? <div className="file-bar" /> : titleOf(part);
    if (rowInFile < ROWS_BEFORE_DIFF) return <FileNotes part={part} />;
    if (rowInFile === part.length - 1) {
      const isAwaited = file.mark === "unseen" && !isUnread(part) && !compared?.error;
      return <FileEnd onSeen={isAwaited ? () => onSeen(file) : undefined} />;
    }
    if (!compared?.diff || !rows) return <div className="diff-line" />;
    const { id, diff } = compared;
    return (
      <DiffRow
        diff={diff}
        row={rows.at(rowInFile - ROWS_BEFORE_DIFF)}
        onUnfold={(section) => setContext(new Map(context).set(id, new Set(context.get(id)).add(section)))}
        currentHunk={current?.path === file.path ? current.hunk : undefined}
        aboveHunk={(hunk) => <HunkBar part={part} verdictsOn={verdictsOn} hunk={hunk} />}
        underLine={(line) => comments.under(diff, line)}
        onComment={(line) => comments.begin(diff, line)}
        sought={found.pattern}
      />
    );
  }

  function draw(_: unknown, index: number): JSX.Element {
    const row = index + lag;
    const part = outline.partAt(row);
    if (!part || row < 0 || row >= outline.length) return <div key={row} />;
    const { path } = part.file;
    const rowInFile = row - part.start;
    return (
      <div key={`${rowInFile} ${path}`} data-file={path} data-found={isFound(part, rowInFile)}>
        {contentOf(part, rowInFile)}
      </div>
    );
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only takes a shortcut from the controls within
    <div
      className="review-panes"
      style={{ "--tree-edge": `${treeEdge}%` } as CSSProperties}
      // On macOS a click gives a button no focus, and this then takes it.
      tabIndex={-1}
      onKeyDown={onKeyDown}
    >
      {!treeHidden && (
        <>
          <FileTree files={files} current={current?.path} onPick={pick} />
          <Divider
            label="Width of the file tree"
            across=".review-panes"
            at={treeEdge}
            min={12}
            max={50}
            onMove={(at) => useLayout.setState({ treeEdge: at })}
          />
        </>
      )}
      <div className="review-diffs">
        {isFinding && <Find outline={outline} onFound={onFound} onClose={stopFinding} />}
        <div className="diff fills">
          {top && (
            <div className="top-title" data-testid="top-title" data-found={isFound(top, 0)}>
              {titleOf(top)}
            </div>
          )}
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard */}
          <div ref={scroller} tabIndex={0} data-testid="diffs">
            <Virtualizer
              ref={list}
              scrollRef={scroller}
              data={{ length: outline.length }}
              itemSize={LINE_PX}
              onScroll={onScroll}
              onResize={onScroll}
            >
              {draw}
            </Virtualizer>
          </div>
        </div>
      </div>
    </div>
  );
}
