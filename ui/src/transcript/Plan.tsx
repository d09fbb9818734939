import { Circle, CircleCheck, CircleDot, ListChecks } from "lucide-react";
import type { JSX } from "react";
import type { PlanItem } from "../backend";

const MARKS = {
  pending: { Icon: Circle, label: "To do" },
  in_progress: { Icon: CircleDot, label: "In progress" },
  completed: { Icon: CircleCheck, label: "Done" },
};

export function progressOf(items: PlanItem[]): string {
  return `${items.filter((item) => item.status === "completed").length} of ${items.length} done`;
}

export function Plan({ items }: { items: PlanItem[] }): JSX.Element {
  return (
    <div className="card plan">
      <div className="step">
        <ListChecks /> Plan
        <span className="spacer" />
        <span className="small">{progressOf(items)}</span>
      </div>
      <PlanSteps items={items} />
    </div>
  );
}

export function PlanSteps({ items }: { items: PlanItem[] }): JSX.Element {
  return (
    <ol className="plan-steps">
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
  );
}
