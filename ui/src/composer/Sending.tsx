import { LoaderCircle } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { useStore } from "zustand";
import { useThread } from "../thread/context";

/** Most messages are stored so quickly that this would only flash. */
const SLOW_MS = 400;

/** The messages that have left the composer, and that the service has not yet confirmed. */
export function Sending(): JSX.Element | null {
  const sending = useStore(useThread().draft.store, (state) => state.sending);
  const [isSlow, setSlow] = useState(false);
  const isSending = sending.length > 0;
  useEffect(() => {
    setSlow(false);
    const timer = isSending ? setTimeout(() => setSlow(true), SLOW_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isSending]);
  if (!isSlow) return null;
  return (
    <div role="status">
      {sending.map(({ messageId, text }) => (
        <p key={messageId} className="row sending muted" data-testid="sending">
          <LoaderCircle className="spin" /> <span className="clipped">Sending: {text.slice(0, 300)}</span>
        </p>
      ))}
    </div>
  );
}
