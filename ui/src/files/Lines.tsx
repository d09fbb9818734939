// A file's text, with who wrote the line at the cursor.

import "../diff/diff.css";
import { AtSign } from "lucide-react";
import { type JSX, type KeyboardEvent, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { BlamedTurn, ViewedFile } from "../backend";
import { isTouch } from "../backend/platform";
import { mention } from "../composer/mentions";
import { useAction } from "../controls/actions";
import { timestamp, visible } from "../controls/format";
import { matches, spelled } from "../controls/keys";
import { jumpTo, reveal } from "../controls/scroll";
import { Code } from "../diff/Code";
import { languageOf, useFileColours } from "../diff/colours";
import { useThread } from "../thread/context";
import { ADD_TO_MESSAGE_KEY, addToMessage } from "../workspace/message";
import type { FilePlace } from "../workspace/requests";
import { showTurn, useBlame } from "./blame";
import { FIND_INPUT, FindInFile } from "./FindInFile";
import { useSelection } from "./useSelection";

const LINE_PX = 20;

type Props = {
  file: ViewedFile;
  text: string;
  place: FilePlace | undefined;
  showsBlame: boolean;
  isFinding: boolean;
  onFinding: (isFinding: boolean) => void;
  /** Counted from 1. */
  onLine: (line: number | undefined) => void;
};

export function Lines({ file, text, place, showsBlame, isFinding, onFinding, onLine }: Props): JSX.Element {
  const thread = useThread();
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const lines = useMemo(() => text.replace(/\r?\n$/, "").split(/\r?\n/), [text]);
  const spans = useMemo(() => lines.map((line) => [line]), [lines]);
  const language = languageOf(file);
  const colours = useFileColours(lines, language);
  const [sought, setSought] = useState<RegExp>();
  const show = (line: number): void =>
    void (scroller.current && list.current && reveal(scroller.current, list.current, line));
  const { cursor, first, last, select, onKeyDown: onMoveKey, ...pointer } = useSelection(lines.length, show);
  const { turnOf, error } = useBlame(file, showsBlame || cursor !== undefined);
  const turns =
    cursor === undefined ? [] : [cursor, ...lines.slice(first, last + 1).map((_, at) => first + at)].map(turnOf);
  const turn = turns.find(Boolean) ?? turns[0];
  const isOfSome = turn && turns.some((each) => each !== turn);
  useEffect(() => onLine(cursor === undefined ? undefined : cursor + 1), [cursor, onLine]);

  function goTo(wanted: number): void {
    const line = Math.min(wanted, lines.length - 1);
    select(line);
    // The list knows its own height only in the next frame.
    requestAnimationFrame(() => {
      if (!scroller.current || !list.current) return;
      jumpTo(scroller.current, list.current.getItemOffset(line) - scroller.current.clientHeight / 3);
      requestAnimationFrame(() => show(line));
    });
  }

  const arrive = useEffectEvent(({ line }: FilePlace) => {
    if (line) goTo(line - 1);
    if (!isTouch() && !isFinding && !document.activeElement?.matches("[role=tree]")) scroller.current?.focus();
  });
  useEffect(() => void (place && arrive(place)), [place]);

  const range = first === last ? `L${first + 1}` : `L${first + 1}-L${last + 1}`;
  const addMention = (): void =>
    addToMessage(thread, `${mention(cursor === undefined ? file.path : `${file.path}#${range}`)} `);
  useAction(
    { id: "file.mention", title: "Add the selected lines to the message", shortcut: ADD_TO_MESSAGE_KEY },
    addMention,
  );

  function onKeyDown(event: KeyboardEvent): void {
    if (matches(event.nativeEvent, "Mod+F")) {
      event.preventDefault();
      onFinding(true);
      document.getElementById(FIND_INPUT)?.focus();
    } else if (event.target !== scroller.current) return;
    else if (event.key === "Enter" && turn) void showTurn(turn);
    else if (matches(event.nativeEvent, "Mod+C") && getSelection()?.isCollapsed && cursor !== undefined) {
      void navigator.clipboard.writeText(lines.slice(first, last + 1).join("\n"));
    } else onMoveKey(event);
  }

  function stopFinding(): void {
    onFinding(false);
    scroller.current?.focus();
  }

  const draw = (line: string[], index: number): JSX.Element => (
    <div key={index} className="diff-line mono" data-line={index + 1} data-selected={index >= first && index <= last}>
      {showsBlame && <Margin turn={turnOf(index)} isFirst={index === 0 || turnOf(index - 1) !== turnOf(index)} />}
      <span className="number">{index + 1}</span>
      <Code
        spans={line}
        language={language}
        colours={colours && (colours[index] ?? null)}
        sought={isFinding ? sought : undefined}
      />
    </div>
  );

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only takes keys from the controls within
    <div className="lines" onKeyDown={onKeyDown}>
      {isFinding && (
        <FindInFile lines={lines} from={cursor ?? 0} onPattern={setSought} onMatch={goTo} onClose={stopFinding} />
      )}
      <section
        ref={scroller}
        className="diff virtual-list"
        aria-label={visible(file.path)}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls and selects from the keyboard
        tabIndex={0}
        data-testid="lines"
        {...pointer}
      >
        <Virtualizer ref={list} data={spans} itemSize={LINE_PX}>
          {draw}
        </Virtualizer>
      </section>
      <div className="row line-bar" data-testid="line-bar">
        <span className="muted small">
          {cursor === undefined ? "Select a line to see who wrote it" : range.replaceAll("L", "")}
        </span>
        {turn && (
          <button
            type="button"
            className="quiet origin"
            title={`${describe(turn)} (Enter)`}
            onClick={() => showTurn(turn)}
          >
            <span className="clipped">
              {isOfSome ? "In part turn" : "Turn"} {turn.turn}: {visible(turn.prompt)}
            </span>
          </button>
        )}
        {(turn === null || error) && (
          <span className="faint small clipped">
            {error ?? `No thread wrote ${first === last ? "this line" : "these lines"}`}
          </span>
        )}
        <span className="spacer" />
        <button type="button" className="quiet" title={spelled(ADD_TO_MESSAGE_KEY)} onClick={addMention}>
          <AtSign /> Add to message
        </button>
      </div>
    </div>
  );
}

function describe({ title, turn, at, prompt }: BlamedTurn): string {
  return visible(`${title}, turn ${turn}, ${timestamp(at)}: ${prompt}`);
}

function Margin({ turn, isFirst }: { turn: BlamedTurn | null | undefined; isFirst: boolean }): JSX.Element {
  if (!turn) return <span className="blame" />;
  return (
    <button type="button" className="blame clipped" tabIndex={-1} title={describe(turn)} onClick={() => showTurn(turn)}>
      {isFirst && visible(turn.prompt)}
    </button>
  );
}
