import "./shortcuts.css";
import { type JSX, useState } from "react";
import { currentActions } from "../controls/actions";
import { Modal } from "../controls/Modal";
import { inMenuOrder, useMenuAction } from "../controls/menus";
import { Shortcut } from "../controls/Shortcut";
import { ALLOW, REJECT } from "../decision/shortcuts";

/** These keys work only in one place or at one moment, so `useAction` does not list them. */
const IN_PLACE = [
  { title: "Send the message", shortcut: "Enter" },
  { title: "New line", shortcut: "Shift+Enter" },
  { title: "Earlier prompts", shortcut: "ArrowUp" },
  { title: "Stop the turn", shortcut: "Esc" },
  { title: "Allow what the agent asks", shortcut: ALLOW },
  { title: "Reject what the agent asks", shortcut: REJECT },
];

export function Shortcuts(): JSX.Element | null {
  const [isOpen, setOpen] = useState(false);
  useMenuAction("help.keys", () => setOpen(true));
  if (!isOpen) return null;
  const actions = currentActions().sort(inMenuOrder);
  const titles = new Map([...IN_PLACE, ...actions].map(({ shortcut, title }) => [shortcut, title]));
  return (
    <Modal title="Keyboard shortcuts" className="wide" onClose={() => setOpen(false)}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls from the keyboard */}
      <div className="shortcuts" tabIndex={0}>
        <dl>
          {[...titles].map(
            ([shortcut, title]) =>
              shortcut && (
                <div key={shortcut}>
                  <dt>{title}</dt>
                  <dd>
                    <Shortcut shortcut={shortcut} />
                  </dd>
                </div>
              ),
          )}
        </dl>
      </div>
    </Modal>
  );
}
