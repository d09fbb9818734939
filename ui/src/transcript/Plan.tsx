import { Circle, CircleCheck, CircleDot, ListChecks } from "lucide-react";
import type { JSX } from "react";
import type { PlanItem } from "../backend";

const MARKS = {
  pending: { Icon: Circle, label: "To do" },
  in_progress: { Icon: CircleDot, label: "In progress" },
  completed: { Icon: CircleCheck, label: "Done" },
};

export function Plan({ items }: { items: PlanItem[] }): JSX.Element {
  const done = items.filter((item) => item.status === "completed").length;
  return (
    <div className="card plan">
      <div className="step">
        <ListChecks /> Plan
        <span className="spacer" />
        <span className="small">
          {done} of {items.length} done
        </span>
      </div>
      <ol>
        {items.map(({ text, status }, index) => {
          const { Icon, label } = MARKS[status];
          return (
            <li key={index} data-status={status}>
              <Icon role="img" aria-label={label} />
              {text}
            </li>
          );
        })}
      </ol>
    </div>
  );
}
