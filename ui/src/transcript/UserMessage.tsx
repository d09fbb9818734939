import type { JSX } from "react";
import type { Entry } from "../backend";
import { Thumbnail } from "../composer/Images";
import { CopyButton } from "../controls/CopyButton";
import { timestamp } from "../controls/format";
import { useUnfolded } from "./useUnfolded";

const FOLDED_AFTER = 2000;

export function UserMessage({ entry }: { entry: Extract<Entry, { kind: "user" }> }): JSX.Element {
  const [whole, toggle] = useUnfolded(entry.id, false);
  const isLong = entry.text.length > FOLDED_AFTER;
  return (
    <div className="prompt">
      <div className="prompt-body">
        <p>{isLong && !whole ? `${entry.text.slice(0, FOLDED_AFTER / 2)}…` : entry.text}</p>
        {entry.images && (
          <div className="row wrap">
            {entry.images.map((image) => (
              <Thumbnail key={image.id} image={image} />
            ))}
          </div>
        )}
        {isLong && (
          <button type="button" className="quiet" aria-expanded={whole} onClick={toggle}>
            {whole ? "Show less" : "Show all"}
          </button>
        )}
      </div>
      <div className="byline">
        <CopyButton text={entry.text} label="Copy" />
        <time>{timestamp(entry.at)}</time>
      </div>
    </div>
  );
}
