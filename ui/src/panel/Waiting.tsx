import { Hand } from "lucide-react";
import type { JSX } from "react";
import { visible } from "../controls/format";
import { useView } from "../thread/context";
import { closePanel } from "../workspace/panel";

/** Stands in for a question that the panel covers. The style sheet hides it while the panel is beside the thread. */
export function Waiting(): JSX.Element | null {
  const title = useView((view) => view.state.decisions[0]?.title);
  if (title === undefined) return null;
  return (
    <button type="button" className="row covered-question" data-testid="covered-question" onClick={closePanel}>
      <Hand className="warn" />
      <span className="clipped spacer">{visible(title)}</span>
      <strong>Show the question</strong>
    </button>
  );
}
