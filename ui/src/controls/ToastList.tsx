import { X } from "lucide-react";
import type { JSX } from "react";
import { visible } from "./format";
import { IconButton } from "./IconButton";
import { dismiss, useToasts } from "./toasts";

export function ToastList(): JSX.Element {
  const toasts = useToasts((state) => state.toasts);
  return (
    <section className="toasts" aria-label="Messages" aria-live="off">
      {toasts.map(({ level, message, undo }) => (
        <div key={message} className="toast floating" data-level={level} data-testid="toast">
          <p>{visible(message)}</p>
          {undo && (
            <button
              type="button"
              className="quiet"
              onClick={() => {
                dismiss(message);
                undo();
              }}
            >
              Undo
            </button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(message)} />
        </div>
      ))}
    </section>
  );
}
