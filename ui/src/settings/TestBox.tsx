import { LoaderCircle } from "lucide-react";
import { type JSX, type ReactNode, useEffect, useRef } from "react";

/** Holds a test's outcome, and brings each new one into sight. */
export function TestBox({ outcome, children }: { outcome: object; children: ReactNode }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => void (outcome && box.current?.scrollIntoView({ block: "nearest" })), [outcome]);
  return (
    <div ref={box} className="test-outcome" data-testid="test-outcome" aria-live="polite">
      {children}
    </div>
  );
}

export function AwaitedAnswer({ stop, children }: { stop: () => unknown; children?: ReactNode }): JSX.Element {
  return (
    <p className="row muted">
      <LoaderCircle className="spin" /> Waiting for its answer… {children}
      <button type="button" className="quiet" onClick={stop}>
        Stop
      </button>
    </p>
  );
}
