// What a command printed, live.

import "./terminal.css";
import { type JSX, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Screen } from "../backend";
import { visible } from "../controls/format";
import { usePassingState } from "../controls/passing";
import { pieces } from "./screen";

const SHOWN_CHARACTERS = 20_000;

export function CommandOutput({ screen }: { screen: Screen }): JSX.Element {
  const [whole, setWhole] = useState(false);
  usePassingState(whole);
  const isFolded = !whole && screen.text.length > SHOWN_CHARACTERS;
  const text = isFolded ? screen.text.slice(-SHOWN_CHARACTERS).replace(/^.*\n/, "") : screen.text;
  const parts = useMemo(() => pieces(text), [text]);
  const box = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current && parts.length > 0) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [parts]);
  return (
    <pre
      ref={box}
      className="output screen"
      data-testid="screen"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      {isFolded && (
        <button type="button" className="quiet more" onClick={() => setWhole(true)}>
          Show earlier output
        </button>
      )}
      {!isFolded && screen.cut && <em className="faint">The beginning of the output was not kept.</em>}
      {parts.map((piece, index) => (
        <span key={index} className={piece.className}>
          {visible(piece.text)}
        </span>
      ))}
    </pre>
  );
}
