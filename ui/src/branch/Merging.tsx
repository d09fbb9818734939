// What git has begun and not finished, and the ways on from a merge.

import type { JSX } from "react";
import { type BranchPosition, call, type GitRefusal } from "../backend";
import { Banner } from "../controls/Banner";
import { plural } from "../controls/format";
import { Path } from "../controls/Path";
import { useThread } from "../thread/context";
import { tellAgent } from "../workspace/message";
import { showFile } from "../workspace/requests";

type Props = {
  position: BranchPosition;
  isBusy: boolean;
  git: (what: string, run: () => Promise<GitRefusal | null>) => Promise<void>;
};

export function Merging({ position: { operation, conflicts, top }, isBusy, git }: Props): JSX.Element {
  const thread = useThread();
  const threadId = thread.id;
  const request = `A ${operation} stopped with conflicts in these files, named from the top of the repository. Resolve them so that what both sides meant is kept, and remove the markers. Do not commit.`;
  const resolve = (): Promise<null> => tellAgent(thread, request, conflicts.join("\n")).then(() => null);
  const state =
    conflicts.length > 0 ? `It left conflicts in ${plural(conflicts.length, "file")}.` : "No conflict is left.";
  const advice = operation === "merge" ? "" : " Go on with it in a terminal.";
  const button = (label: string, what: string, run: () => Promise<GitRefusal | null>): JSX.Element => (
    <button type="button" className="button" disabled={isBusy} onClick={() => git(what, run)}>
      {label}
    </button>
  );
  return (
    <Banner level="warning" text={`A ${operation} is in progress. ${state}${advice}`}>
      {conflicts.map((path) => (
        <button key={path} type="button" className="row" onClick={() => showFile(`${top}/${path}`)}>
          <Path path={path} />
        </button>
      ))}
      <div className="row wrap">
        {conflicts.length > 0 && button("Ask the agent to resolve", "resolve the conflicts", resolve)}
        {operation === "merge" &&
          button("Finish the merge", "commit the merge", () => call("merge_finish", { threadId }))}
        {operation === "merge" && button("Abort", "abort the merge", () => call("merge_abort", { threadId }))}
      </div>
    </Banner>
  );
}
