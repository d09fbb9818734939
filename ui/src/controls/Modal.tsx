import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { type JSX, type ReactNode, useState } from "react";
import { isTouch } from "../backend/platform";
import { IconButton } from "./IconButton";

type Props = { title: string; onClose: () => void; className?: string; children: ReactNode };

export function Modal({ title, onClose, className = "", children }: Props): JSX.Element {
  const [opener] = useState(() => document.activeElement);
  // Radix returns focus to a trigger, which these dialogs lack. Focus that the dialog's action has moved stays there.
  function returnFocus(event: Event): void {
    event.preventDefault();
    if (document.activeElement !== document.body || isTouch()) return;
    (opener?.isConnected && opener instanceof HTMLElement ? opener : document.getElementById("composer"))?.focus();
  }
  return (
    <Dialog.Root open onOpenChange={(open) => open || onClose()}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content
          className={`modal floating ${className}`}
          aria-describedby={undefined}
          onCloseAutoFocus={returnFocus}
        >
          <Dialog.Title>{title}</Dialog.Title>
          {children}
          <IconButton icon={X} label="Close" className="modal-close" onClick={onClose} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

/** The foot of a dialog: Cancel, and then the button that acts. */
export function ModalButtons({ onCancel, children }: { onCancel: () => void; children: ReactNode }): JSX.Element {
  return (
    <div className="row end">
      <button type="button" className="button" onClick={onCancel}>
        Cancel
      </button>
      {children}
    </div>
  );
}
