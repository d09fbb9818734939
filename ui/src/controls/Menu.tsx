import { Check, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ComponentProps, JSX, MouseEvent, ReactNode } from "react";
import { hasDialog } from "./keys";
import { Shortcut } from "./Shortcut";

type MenuProps = {
  trigger: ReactNode;
  children: ReactNode;
  align?: "start" | "end";
  onOpen?: () => void;
  /** Where the keyboard goes when the menu closes, if not back to its trigger. */
  thenFocus?: string;
};

export function Menu({ trigger, children, align = "start", onOpen, thenFocus }: MenuProps): JSX.Element {
  function moveFocus(event: Event): void {
    const target = hasDialog() ? null : document.getElementById(thenFocus ?? "");
    if (target) event.preventDefault();
    target?.focus();
  }
  return (
    <DropdownMenu.Root modal={false} onOpenChange={(open) => open && onOpen?.()}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="menu floating"
          align={align}
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={moveFocus}
          // A menu that is still filling can pass under the pointer, and the release would then choose an item.
          onPointerUpCapture={(event) => event.preventDefault()}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

type ItemProps = ComponentProps<typeof DropdownMenu.Item> & { icon?: LucideIcon; danger?: boolean; shortcut?: string };

export function MenuItem({ icon: Icon, danger, shortcut, children, ...item }: ItemProps): JSX.Element {
  return (
    <DropdownMenu.Item className={danger ? "menu-item danger" : "menu-item"} {...item}>
      {Icon && <Icon />}
      {children}
      {shortcut && <Shortcut shortcut={shortcut} />}
    </DropdownMenu.Item>
  );
}

type ChoiceProps = ComponentProps<typeof DropdownMenu.CheckboxItem> & {
  name: string;
  note?: ReactNode;
  /** How often it is chosen, where that can be more than once. */
  count?: number;
};

export function MenuChoice({ name, note, checked, count, ...item }: ChoiceProps): JSX.Element {
  return (
    <DropdownMenu.CheckboxItem
      className="menu-item"
      role={count === undefined ? "menuitemradio" : "menuitemcheckbox"}
      checked={checked}
      textValue={name}
      {...item}
    >
      <span className="menu-text">
        {name}
        {note && <small>{note}</small>}
      </span>
      {count !== undefined && count > 1 && <span className="muted small">{count}×</span>}
      <Check visibility={checked ? "visible" : "hidden"} />
    </DropdownMenu.CheckboxItem>
  );
}

export function MenuLabel({ children }: { children: ReactNode }): JSX.Element {
  return <DropdownMenu.Label className="menu-label">{children}</DropdownMenu.Label>;
}

export function MenuSeparator(): JSX.Element {
  return <DropdownMenu.Separator className="menu-separator" />;
}

/** For `onContextMenu`: opens the menu whose trigger is inside the element. */
export function openMenuWithin(event: MouseEvent): void {
  event.preventDefault();
  const trigger = event.currentTarget.querySelector("[aria-haspopup=menu]");
  trigger?.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown", bubbles: true }));
}
