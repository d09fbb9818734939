import type { JSX, KeyboardEvent, PointerEvent } from "react";

const KEY_STEP = 2;

type Props = {
  label: string;
  /** Selects the element around both panes. */
  across: string;
  /** Where it stands, in percent of that element's width. */
  at: number;
  min: number;
  max: number;
  onMove: (at: number) => void;
};

/** The line between two panes of a row. It is dragged, or moved with the arrow keys. */
export function Divider({ label, across, at, min, max, onMove }: Props): JSX.Element {
  const moveTo = (percent: number): void => onMove(Math.min(max, Math.max(min, percent)));
  function onPointerDown(event: PointerEvent): void {
    // A drag would otherwise select text.
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
  }
  function onPointerMove({ currentTarget, pointerId, clientX }: PointerEvent): void {
    const row = currentTarget.hasPointerCapture(pointerId) && currentTarget.closest(across)?.getBoundingClientRect();
    if (row) moveTo((100 * (clientX - row.left)) / row.width);
  }
  function onKeyDown({ key }: KeyboardEvent): void {
    const step = { ArrowLeft: -KEY_STEP, ArrowRight: KEY_STEP }[key];
    if (step) moveTo(at + step);
  }
  return (
    <hr
      className="divider"
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={Math.round(at)}
      aria-valuemin={min}
      aria-valuemax={max}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
    />
  );
}
