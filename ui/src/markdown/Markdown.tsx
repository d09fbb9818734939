import "./markdown.css";
import { type JSX, type MouseEvent, memo, useLayoutEffect, useMemo, useRef, useState } from "react";
import { plural, visibleOutput } from "../controls/format";
import { usePassingState } from "../controls/passing";
import { dressCode } from "./code";
import { type Definitions, gatherDefinitions } from "./definitions";
import { typesetFormulas } from "./formulas";
import { GrowingBlock } from "./growing";
import { openLink } from "./links";
import { markdown } from "./parser";
import { type Piece, Pieces } from "./pieces";
import { codeIn, renderBlocks } from "./render";

/** A huge message shows this much of its start and of its end, and more on request. */
const HEAD = 40_000;
const TAIL = 8000;

type Props = { text: string; growing?: boolean /** The reader has asked for more already. */; showsMore?: boolean };

/** Each finished block is rendered once. While `growing`, only the end of the last one is rendered again. */
export function Markdown({ text, growing = false, showsMore = false }: Props): JSX.Element {
  const [pieces] = useState(() => new Pieces());
  // A message that grows huge on screen keeps a long head, because the user may be reading there.
  const [firstHead] = useState(text.length > 2 * HEAD ? TAIL : HEAD);
  const [unfoldings, setUnfoldings] = useState(Number(showsMore));
  const headLength = firstHead + unfoldings * 3 * HEAD;
  usePassingState(unfoldings > 0 || (text.length > 2 * HEAD && firstHead === HEAD));
  pieces.advance(text);
  const { openFrom, inTopFence } = pieces.splitter;
  const head = pieces.all.filter((piece) => piece.from < headLength);
  const tail = pieces.all.filter((piece) => piece.from >= headLength && piece.to > text.length - TAIL);
  const folded = (tail[0]?.from ?? openFrom) - (head.at(-1)?.to ?? 0);
  const last = text.slice(openFrom);
  const definitions = useMemo(
    () => (growing ? undefined : gatherDefinitions(markdown, [...pieces.all.flatMap(({ blocks }) => blocks), last])),
    [growing, pieces, last],
  );
  const draw = ({ key, blocks }: Pick<Piece, "blocks"> & { key: number | string }): JSX.Element => {
    const needed = definitions && blocks.some((block) => block.includes("[")) ? definitions : undefined;
    return <Rendered key={`${key} ${!needed}`} blocks={blocks} count={blocks.length} definitions={needed} />;
  };
  const drawOpen = (): JSX.Element =>
    inTopFence || last.length > HEAD ? <Plain text={last} isCode={inTopFence} /> : <Growing text={last} />;
  return (
    // biome-ignore lint/a11y: the links inside are the controls, and Enter on one is a click too
    <div className="markdown" onClick={followLink} onAuxClick={followLink}>
      {head.map(draw)}
      {folded > 0 && <More characters={folded} onClick={() => setUnfoldings(unfoldings + 1)} />}
      {tail.map(draw)}
      {growing ? drawOpen() : draw({ key: `last ${last}`, blocks: [last] })}
    </div>
  );
}

type RenderedProps = { blocks: string[]; count: number; definitions: Definitions | undefined };

/** `blocks` is changed in place, so `count` is what makes `memo` render again. */
const Rendered = memo(({ blocks, count, definitions }: RenderedProps): JSX.Element => {
  const [limit, setLimit] = useState(HEAD);
  usePassingState(limit > HEAD);
  const element = useRef<HTMLDivElement>(null);
  const drawn = useRef(0);
  useLayoutEffect(() => {
    if (drawn.current === count) return;
    const shown = blocks.slice(drawn.current, count).map((block) => block.slice(0, limit));
    const fragment = renderBlocks(shown, definitions);
    // A block that is cut has its piece to itself.
    const [first = ""] = blocks;
    dressCode(fragment, first.length > limit ? () => codeIn(first) : undefined);
    typesetFormulas(fragment);
    if (drawn.current === 0) element.current?.replaceChildren(fragment);
    else element.current?.append(fragment);
    drawn.current = count;
  }, [blocks, count, limit, definitions]);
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

function Growing({ text }: { text: string }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const block = useRef<GrowingBlock>(undefined);
  useLayoutEffect(() => {
    if (element.current) (block.current ??= new GrowingBlock(element.current)).advance(text);
  }, [text]);
  return <div className="open-block blocks" ref={element} />;
}

/** Code that is still open, or a huge block. Only its end is laid out. */
function Plain({ text, isCode }: { text: string; isCode: boolean }): JSX.Element {
  const shown = text.length > TAIL ? `…${text.slice(-TAIL)}` : text;
  return (
    <div className={isCode ? "open-block plain mono" : "open-block plain"}>
      {isCode ? visibleOutput(shown.trimEnd()) : shown.trimEnd()}
    </div>
  );
}

export function More({ characters, onClick }: { characters: number; onClick: () => void }): JSX.Element {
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
  void openLink(url);
}
