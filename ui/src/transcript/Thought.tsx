import { Brain, ChevronRight } from "lucide-react";
import type { JSX } from "react";
import { useView } from "../thread/context";
import { AgentText } from "./AgentText";
import { useUnfolded } from "./useUnfolded";

export function Thought({ id, text, growing }: { id: number; text: string; growing: boolean }): JSX.Element {
  const [unfolded, toggle] = useUnfolded(id, false);
  const start = useView((view) => view.entries.get(id)?.cut?.head) ?? text;
  const glimpse =
    (growing ? text.slice(-400).trimEnd().split("\n").at(-1) : start.slice(0, 200).trim().split("\n")[0]) ?? "";
  return (
    <div className="thought">
      <button type="button" className="step" aria-expanded={unfolded} onClick={toggle}>
        <Brain />
        <span>{growing ? "Thinking" : "Thought"}</span>
        {!unfolded && <span className="clipped faint">{glimpse.replaceAll("**", "")}</span>}
        <ChevronRight className="chevron on-hover" />
      </button>
      {unfolded && <AgentText id={id} text={text} growing={growing} />}
    </div>
  );
}
