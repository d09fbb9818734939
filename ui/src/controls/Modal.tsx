import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import type { JSX, ReactNode } from "react";
import { IconButton } from "./IconButton";

type Props = { title: string; onClose: () => void; className?: string; children: ReactNode };

export function Modal({ title, onClose, className = "", children }: Props): JSX.Element {
  return (
    <Dialog.Root open onOpenChange={(open) => open || onClose()}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content className={`modal floating ${className}`} aria-describedby={undefined}>
          <Dialog.Title>{title}</Dialog.Title>
          {children}
          <IconButton icon={X} label="Close" className="modal-close" onClick={onClose} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
