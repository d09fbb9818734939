import "./markdown.css";
import { type JSX, type MouseEvent, memo, useCallback, useState } from "react";
import { openPath } from "../app/editor";
import { call } from "../backend";
import { plural, visibleOutput } from "../controls/format";
import { BlockSplitter } from "./blocks";
import { dressCode } from "./code";
import { placeOf } from "./paths";
import { renderBlocks } from "./render";

/** Blocks that finish together are rendered together, up to this many characters. */
const PIECE = 4000;
/** A huge message shows this much of each end, and more on request. */
const SHOWN = 40_000;

type Piece = { from: number; to: number; blocks: string[] };

/** The finished blocks of a message whose text only grows. */
class Pieces {
  readonly splitter = new BlockSplitter();
  readonly all: Piece[] = [];

  advance(text: string): void {
    let [piece, from]: [Piece | null, number] = [null, this.splitter.openFrom];
    for (const block of this.splitter.advance(text)) {
      if (!piece || piece.to - piece.from + block.length > PIECE) {
        piece = { from, to: from, blocks: [] };
        this.all.push(piece);
      }
      piece.blocks.push(block);
      from += block.length;
      piece.to = from;
    }
  }
}

/** Each finished block is rendered once. While `growing`, the last block is plain text. */
export function Markdown({ text, growing = false }: { text: string; growing?: boolean }): JSX.Element {
  const [pieces] = useState(() => new Pieces());
  const [headLength, setHeadLength] = useState(SHOWN);
  pieces.advance(text);
  const { openFrom, inFence } = pieces.splitter;
  const head = pieces.all.filter((piece) => piece.from < headLength);
  const tail = pieces.all.filter((piece) => piece.from >= headLength && piece.to > text.length - SHOWN);
  const folded = (tail[0]?.from ?? openFrom) - (head.at(-1)?.to ?? 0);
  const draw = (piece: Piece): JSX.Element => <Rendered key={piece.from} blocks={piece.blocks} />;
  return (
    // biome-ignore lint/a11y: the links inside are the controls, and Enter on one is a click too
    <div className="markdown" onClick={followLink} onAuxClick={followLink}>
      {head.map(draw)}
      {folded > 0 && <More characters={folded} onClick={() => setHeadLength(headLength + 3 * SHOWN)} />}
      {tail.map(draw)}
      {growing ? <Open text={text.slice(openFrom)} isCode={inFence} /> : <Last block={text.slice(openFrom)} />}
    </div>
  );
}

const Last = memo(({ block }: { block: string }): JSX.Element => <Rendered blocks={[block]} />);

const Rendered = memo(({ blocks }: { blocks: string[] }): JSX.Element => {
  const [limit, setLimit] = useState(SHOWN);
  const fill = useCallback(
    (element: HTMLDivElement | null): void => {
      if (!element) return;
      const fragment = renderBlocks(blocks.map((block) => block.slice(0, limit)));
      dressCode(fragment);
      element.replaceChildren(fragment);
    },
    [blocks, limit],
  );
  const folded = (blocks[0]?.length ?? 0) - limit;
  return (
    <>
      <div className="blocks" ref={fill} />
      {folded > 0 && <More characters={folded} onClick={() => setLimit(limit * 4)} />}
    </>
  );
});

/** Only the end of a huge open block is laid out. */
function Open({ text, isCode }: { text: string; isCode: boolean }): JSX.Element {
  const shown = text.length > SHOWN / 4 ? `…${text.slice(-SHOWN / 4)}` : text;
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
  const place = placeOf(url);
  void (place ? openPath(place.path, place.line) : call("open_link", { url }));
}
