import "./markdown.css";
import { type JSX, type MouseEvent, memo, useLayoutEffect, useRef, useState } from "react";
import { call } from "../backend";
import { plural, visibleOutput } from "../controls/format";
import { openPath } from "../workspace/editor";
import { dressCode } from "./code";
import { locationOf } from "./paths";
import { type Piece, Pieces } from "./pieces";
import { renderBlocks } from "./render";

/** A huge message shows this much of its start and of its end, and more on request. */
const HEAD = 40_000;
const TAIL = 8000;

/** Each finished block is rendered once. While `growing`, the last block is plain text. */
export function Markdown({ text, growing = false }: { text: string; growing?: boolean }): JSX.Element {
  const [pieces] = useState(() => new Pieces());
  // A message that grows huge on screen keeps a long head, because the user may be reading there.
  const [headLength, setHeadLength] = useState(text.length > 2 * HEAD ? TAIL : HEAD);
  pieces.advance(text);
  const { openFrom, inFence } = pieces.splitter;
  const head = pieces.all.filter((piece) => piece.from < headLength);
  const tail = pieces.all.filter((piece) => piece.from >= headLength && piece.to > text.length - TAIL);
  const folded = (tail[0]?.from ?? openFrom) - (head.at(-1)?.to ?? 0);
  const last = text.slice(openFrom);
  const draw = ({ key, blocks }: Piece): JSX.Element => <Rendered key={key} blocks={blocks} count={blocks.length} />;
  return (
    // biome-ignore lint/a11y: the links inside are the controls, and Enter on one is a click too
    <div className="markdown" onClick={followLink} onAuxClick={followLink}>
      {head.map(draw)}
      {folded > 0 && <More characters={folded} onClick={() => setHeadLength(headLength + 3 * HEAD)} />}
      {tail.map(draw)}
      {growing ? <Open text={last} isCode={inFence} /> : <Rendered key={`last ${last}`} blocks={[last]} count={1} />}
    </div>
  );
}

/** `blocks` is changed in place, so `count` is what makes `memo` render again. */
const Rendered = memo(({ blocks, count }: { blocks: string[]; count: number }): JSX.Element => {
  const [limit, setLimit] = useState(HEAD);
  const element = useRef<HTMLDivElement>(null);
  const drawn = useRef(0);
  useLayoutEffect(() => {
    if (drawn.current === count) return;
    const fragment = renderBlocks(blocks.slice(drawn.current, count).map((block) => block.slice(0, limit)));
    dressCode(fragment);
    if (drawn.current === 0) element.current?.replaceChildren(fragment);
    else element.current?.append(fragment);
    drawn.current = count;
  }, [blocks, count, limit]);
  function showMore(): void {
    drawn.current = 0;
    setLimit(limit * 4);
  }
  const folded = (blocks[0]?.length ?? 0) - limit;
  return (
    <>
      <div className="blocks" ref={element} />
      {folded > 0 && <More characters={folded} onClick={showMore} />}
    </>
  );
});

/** Only the end of a huge open block is laid out. */
function Open({ text, isCode }: { text: string; isCode: boolean }): JSX.Element {
  const shown = text.length > TAIL ? `…${text.slice(-TAIL)}` : text;
  return (
    <div className={isCode ? "open-block mono" : "open-block"}>
      {isCode ? visibleOutput(shown.trimEnd()) : shown.trimEnd()}
    </div>
  );
}

function More({ characters, onClick }: { characters: number; onClick: () => void }): JSX.Element {
  return (
    <button type="button" className="button more" onClick={onClick}>
      Show more ({plural(characters, "character")} folded)
    </button>
  );
}

function followLink(event: MouseEvent): void {
  const url = (event.target as Element).closest("a")?.getAttribute("href");
  if (!url || event.button === 2) return;
  event.preventDefault();
  const file = locationOf(url);
  void (file ? openPath(file.path, file.line) : call("open_link", { url }));
}
