// What git has begun and not finished, and the ways on from a merge.

import type { JSX } from "react";
import { type BranchPosition, call, type GitRefusal, type MergeSide } from "../backend";
import { Banner } from "../controls/Banner";
import { plural } from "../controls/format";
import { Path } from "../controls/Path";
import { useThread } from "../thread/context";
import { tellAgent } from "../workspace/message";
import { showFile } from "../workspace/requests";

/** With the labels for our side and theirs, where one has to be chosen. */
const STATES = {
  markers: ["has conflict markers"],
  bothChanged: ["changed on both sides", "Keep ours", "Take theirs"],
  deletedHere: ["deleted here, and changed there", "Delete it", "Take theirs"],
  deletedThere: ["changed here, and deleted there", "Keep ours", "Delete it"],
  resolved: ["resolved"],
};

type Props = {
  position: BranchPosition;
  isBusy: boolean;
  git: (what: string, run: () => Promise<GitRefusal | null>) => Promise<void>;
};

export function Merging({ position: { operation, conflicts, top }, isBusy, git }: Props): JSX.Element {
  const thread = useThread();
  const threadId = thread.id;
  const open = conflicts.filter(({ state }) => state !== "resolved");
  const isMerge = operation === "merge";
  const request = `A ${operation} stopped with conflicts in these files, named from the top of the repository. Resolve them so that what both sides meant is kept, and remove the markers. Do not commit.`;
  const listed = open.map(({ path, state }) => `${path}: ${STATES[state][0]}`).join("\n");
  const resolve = (): Promise<null> => tellAgent(thread, request, listed).then(() => null);
  const state = open.length > 0 ? `It has conflicts in ${plural(open.length, "file")}.` : "No conflict is left.";

  const button = (label: string, run: () => Promise<GitRefusal | null>, more = {}): JSX.Element => (
    <button
      type="button"
      className="button"
      disabled={isBusy}
      onClick={() => git("go on with the merge", run)}
      {...more}
    >
      {label}
    </button>
  );
  const choice = (path: string, side: MergeSide, label: string | undefined): JSX.Element | null =>
    isMerge && label
      ? button(label, () => call("merge_choose", { threadId, path, side }), { className: "quiet" })
      : null;

  return (
    <Banner
      level={open.length > 0 ? "warning" : "info"}
      text={`A ${operation} is in progress. ${state}${isMerge ? "" : " Go on with it in a terminal."}`}
    >
      {conflicts.map(({ path, state }) => (
        <div key={path} className="row wrap conflict" data-testid="conflict">
          <button type="button" className="row" onClick={() => showFile(`${top}/${path}`)}>
            <Path path={path} />
          </button>
          <span className="muted small spacer">{STATES[state][0]}</span>
          {choice(path, "ours", STATES[state][1])}
          {choice(path, "theirs", STATES[state][2])}
        </div>
      ))}
      <div className="row wrap">
        {open.length > 0 && button("Ask the agent to resolve", resolve)}
        {isMerge &&
          open.length === 0 &&
          button("Finish the merge", () => call("merge_finish", { threadId }), { className: "button primary" })}
        {isMerge && button("Abort", () => call("merge_abort", { threadId }))}
      </div>
    </Banner>
  );
}
