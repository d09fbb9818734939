// How full the context is, what has been spent, and how much of the plan is left.

import { Gauge } from "lucide-react";
import { Popover } from "radix-ui";
import type { CSSProperties, JSX } from "react";
import type { ThreadSummary } from "../backend";
import { spent, timestamp } from "../controls/format";
import { useView } from "../thread/context";
import { usePlanLimit } from "../thread/usePlanLimit";
import { projectName } from "../workspace/projects";
import { useThreads } from "../workspace/threads";

export function Usage(): JSX.Element | null {
  const usage = useView((view) => view.session.usage);
  const thread = useView((view) => view.state.summary);
  const limit = usePlanLimit();
  const percent = usage && usage.size > 0 ? Math.min(100, Math.round((100 * usage.used) / usage.size)) : null;
  if (percent === null && thread.cost.length === 0 && !limit) return null;
  const isShort = limit !== null && limit.status !== "within";
  const figures = [percent !== null && `${percent}%`, spent(thread.cost), isShort && `limit ${limit.status}`];
  return (
    <Popover.Root>
      <Popover.Trigger className={isShort ? "indicator warn" : "indicator"} title="Usage" data-testid="usage">
        {percent === null ? <Gauge /> : <span className="gauge" style={filled(percent)} />}
        <span className="figures">{figures.filter(Boolean).join(" · ") || "Usage"}</span>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className="floating usage" aria-label="Usage" align="end" sideOffset={4} collisionPadding={8}>
          <dl data-testid="usage-details">
            {usage && percent !== null && (
              <Figure name="Context">{`${usage.used.toLocaleString("en")} of ${usage.size.toLocaleString("en")} tokens`}</Figure>
            )}
            {limit && (
              <Figure name={limit.name.replace(/^./, (letter) => letter.toUpperCase())}>
                {[
                  limit.status === "reached"
                    ? "Reached"
                    : limit.used === null
                      ? STANDING[limit.status]
                      : `${limit.used}% used`,
                  limit.resetsAt !== null && `resets ${timestamp(limit.resetsAt)}`,
                ]
                  .filter(Boolean)
                  .join(" · ")}
              </Figure>
            )}
            <Costs thread={thread} />
          </dl>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

const STANDING = { within: "Not reached", near: "Nearly reached" };

function Costs({ thread }: { thread: ThreadSummary }): JSX.Element | null {
  const listed = useThreads((state) => state.threads);
  const all = [thread, ...listed.filter(({ id }) => id !== thread.id)];
  const total = (threads: ThreadSummary[]): string => spent(threads.flatMap(({ cost }) => cost));
  if (!total(all)) return null;
  return (
    <>
      <Figure name="This thread">{total([thread]) || "No cost reported"}</Figure>
      <Figure name={`All in ${projectName(thread.project)}`}>
        {total(all.filter(({ project }) => project === thread.project)) || "No cost reported"}
      </Figure>
      <Figure name="All threads">{total(all)}</Figure>
    </>
  );
}

function Figure({ name, children }: { name: string; children: string }): JSX.Element {
  return (
    <>
      <dt className="muted clipped">{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

function filled(percent: number): CSSProperties {
  return { backgroundImage: `conic-gradient(currentColor ${percent}%, transparent 0)` };
}
