// What is known of the changes about to be committed. It warns, and blocks nothing.

import { CircleCheck, LoaderCircle, TriangleAlert } from "lucide-react";
import type { JSX, ReactNode } from "react";
import type { CheckStatus, CommitFile } from "../backend";
import { useCheck, verdictOf } from "../check/useCheck";
import { plural, visible } from "../controls/format";

const ICONS = { good: CircleCheck, warn: TriangleAlert, spin: LoaderCircle };

type Finding = { tone: keyof typeof ICONS; text: string };

/** `isAll` if the files will be committed as they are on disk. */
export function Assurances({ files, isAll }: { files: CommitFile[]; isAll: boolean }): JSX.Element {
  const { status, run } = useCheck();
  const mayRun = status?.command && status.runningSince === null && verdictOf(status) !== "passed";
  return (
    <ul className="assurances" data-testid="assurances">
      <Line {...ofSight(files)} />
      {status && (
        <Line {...ofCheck(status, isAll)}>
          {mayRun && (
            <button type="button" className="quiet" onClick={run}>
              Run check
            </button>
          )}
        </Line>
      )}
    </ul>
  );
}

function Line({ tone, text, children }: Finding & { children?: ReactNode }): JSX.Element {
  const Icon = ICONS[tone];
  return (
    <li className="row">
      <Icon className={tone} />
      <span>{visible(text)}</span>
      {children}
    </li>
  );
}

function ofSight(files: CommitFile[]): Finding {
  const unseen = files.filter(({ sight }) => sight === "unseen").length;
  const changed = files.filter(({ sight }) => sight === "changedSinceSeen").length;
  const parts = [
    unseen && `${plural(unseen, "file")} not seen`,
    changed && `${plural(changed, "file")} changed since seen`,
  ];
  if (unseen + changed === 0) return { tone: "good", text: "You have seen all of these changes." };
  return { tone: "warn", text: `${parts.filter(Boolean).join(", ")}.` };
}

function ofCheck(status: CheckStatus, isAll: boolean): Finding {
  switch (verdictOf(status)) {
    case "none":
      return { tone: "warn", text: "Not checked: no check is set up for this project." };
    case "unchecked":
    case "stopped":
      return { tone: "warn", text: "Not checked." };
    case "stale":
      return { tone: "warn", text: `Not checked as it is now. ${status.stale}` };
    case "running":
      return { tone: "spin", text: "The check is running." };
    case "failed":
      return {
        tone: "warn",
        text: isAll ? "The check failed on these files." : "The check failed, with edits that this commit leaves out.",
      };
    case "passed":
      return isAll
        ? { tone: "good", text: "The check passed on these files." }
        : { tone: "warn", text: "The check passed, but with edits that this commit leaves out." };
  }
}
