// The running turn's edits. The project is compared only when the turn ends, so these are the ones that its calls report.

import { ChevronRight } from "lucide-react";
import { type JSX, useState } from "react";
import { VList } from "virtua";
import { plural, visible } from "../controls/format";
import { Counts } from "../diff/Counts";
import { ToolDetail } from "../toolcall/ToolDetail";
import type { ToolEntry } from "./turns";

export function RunningTurn({ edits }: { edits: ToolEntry[] }): JSX.Element {
  const files = edits.flatMap((edit) => edit.files);
  const [folded, setFolded] = useState<number[]>([]);
  const toggle = (id: number): void =>
    setFolded(folded.includes(id) ? folded.filter((each) => each !== id) : [...folded, id]);
  return (
    <>
      <div className="row changes-bar" data-testid="running-summary">
        <span className="changes-count">{plural(new Set(files.map(({ path }) => path)).size, "file")} so far</span>
        <Counts files={files} />
        <span className="muted small clipped">What commands change shows when the turn ends.</span>
      </div>
      <VList className="running-edits" data={edits}>
        {(edit) => (
          <div key={edit.id} className="card">
            <button
              type="button"
              className="step"
              aria-expanded={!folded.includes(edit.id)}
              onClick={() => toggle(edit.id)}
            >
              <ChevronRight className="chevron" />
              <span className="clipped label">{visible(edit.label)}</span>
              <Counts files={edit.files} />
            </button>
            {!folded.includes(edit.id) && <ToolDetail id={edit.id} tool={edit} />}
          </div>
        )}
      </VList>
    </>
  );
}
