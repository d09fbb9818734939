// Each changed file, with every thread's diff of it side by side.

import { ChevronRight, Equal } from "lucide-react";
import { type JSX, useMemo, useState } from "react";
import { type Comparison, type Contender, call, type Scope } from "../backend";
import { Banner } from "../controls/Banner";
import { plural, visible } from "../controls/format";
import { Path } from "../controls/Path";
import { usePolled } from "../controls/usePolled";
import { Counts } from "../diff/Counts";
import { DiffView } from "../diff/DiffView";
import { agreementOn, byPath, type RacedFile, sharedHunks } from "./agreement";

const WHOLE_THREAD: Scope = { type: "since", entryId: 0 };
const UNFOLDED_AT_FIRST = 5;
const LISTED_AT_ONCE = 100;
/** Listing a running turn's changes walks its worktree. */
const LOOK_EVERY_MS = 5000;

const STATUS = { created: "New", changed: "Changed", renamed: "Renamed", deleted: "Deleted", reverted: "Reverted" };

type Lanes = { ids: string[]; numbers: number[] };

export function RaceFiles({ contenders }: { contenders: Contender[] }): JSX.Element {
  const threads = contenders.map(({ thread }) => thread);
  const version = JSON.stringify(
    threads.map(({ id, activity, updatedAt, changed, branch }) => [id, activity, updatedAt, changed, branch]),
  );
  const isLive = threads.some((thread) => thread.activity === "working");
  async function list(): Promise<Lanes & { files: RacedFile[] }> {
    const lists = await Promise.all(
      threads.map(({ id, branch }) => (branch ? call("changes_list", { threadId: id, scope: WHOLE_THREAD }) : [])),
    );
    return {
      files: byPath(lists),
      ids: threads.map(({ id }) => id),
      numbers: threads.map(({ race }) => race?.number ?? 0),
    };
  }
  const { value, error } = usePolled(list, version, isLive ? LOOK_EVERY_MS : undefined);
  const [listed, setListed] = useState(LISTED_AT_ONCE);
  const files = value?.files ?? [];
  return (
    <>
      {error && <Banner level="error" text={error} />}
      {value && files.length === 0 && <p className="muted">No file has changed{isLive && " yet"}.</p>}
      {value &&
        files
          .slice(0, listed)
          .map((file, index) => (
            <File key={file.path} file={file} lanes={value} isOpenAtFirst={index < UNFOLDED_AT_FIRST} />
          ))}
      {files.length > listed && (
        <button type="button" className="button" onClick={() => setListed(listed + LISTED_AT_ONCE)}>
          Show more of the other {plural(files.length - listed, "file")}
        </button>
      )}
    </>
  );
}

function File({ file, lanes, isOpenAtFirst }: { file: RacedFile; lanes: Lanes; isOpenAtFirst: boolean }): JSX.Element {
  const [isOpen, setOpen] = useState(isOpenAtFirst);
  const { text, isFull } = agreementOn(file, lanes.numbers);
  return (
    <section className="raced-file" aria-label={visible(file.path)} data-testid="raced-file">
      <button type="button" className="step" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ChevronRight className="chevron" />
        <Path path={file.path} />
        <span className={isFull ? "status good" : "status"} data-testid="agreement">
          {text}
        </span>
      </button>
      {isOpen && <Diffs file={file} lanes={lanes} />}
    </section>
  );
}

function Diffs({ file: { path, changes }, lanes: { ids, numbers } }: { file: RacedFile; lanes: Lanes }): JSX.Element {
  const compare = (threadId: string, lane: number): Promise<Comparison> | undefined => {
    const id = changes[lane]?.id;
    return id === undefined
      ? undefined
      : call("changes_compare", { threadId, scope: WHOLE_THREAD, file: { id, path } });
  };
  const { value, error } = usePolled(() => Promise.all(ids.map(compare)), changes.map((it) => it?.id).join());
  const shared = useMemo(() => sharedHunks(value?.map((it) => it?.diff) ?? [], numbers), [value, numbers]);
  if (error) return <Banner level="error" text={error} />;
  return (
    <div className="lanes">
      {value?.map((comparison, lane) => {
        const change = changes[lane];
        const mark = (hunk: number): JSX.Element =>
          shared[lane]?.[hunk] ? (
            <span className="row good" data-testid="same-hunk">
              <Equal /> {shared[lane][hunk]}
            </span>
          ) : (
            <span>Only here</span>
          );
        return (
          <div key={ids[lane]} className="card">
            <div className="step">
              <span className="label">{numbers[lane]}</span>
              <span className="status clipped">
                {!change
                  ? "Left as it was"
                  : change.oldPath
                    ? `Renamed from ${visible(change.oldPath)}`
                    : STATUS[change.status]}
              </span>
              <span className="spacer" />
              {change && <Counts files={[change]} />}
            </div>
            {comparison?.notes.map((note) => (
              <p key={note} className="output">
                {visible(note)}
              </p>
            ))}
            {comparison?.diff && <DiffView diff={comparison.diff} aboveHunk={mark} />}
          </div>
        );
      })}
    </div>
  );
}
