import "./sidebar.css";
import { Command, FolderPlus, Hand, PanelLeft, Plus, Search, Settings } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { showNextWaiting } from "../attention/attention";
import { HOST } from "../backend/platform";
import { runAction } from "../controls/actions";
import { IconButton } from "../controls/IconButton";
import { spelled } from "../controls/keys";
import { Logo } from "../controls/Logo";
import { shortcutOf, useMenuAction } from "../controls/menus";
import { usePassingState } from "../controls/passing";
import { Shortcut } from "../controls/Shortcut";
import { useLayout } from "../preferences/layout";
import { usePhone } from "../workspace/phone";
import { useThreads } from "../workspace/threads";
import { ThreadList } from "./ThreadList";

/** Only a zoomed window gets this narrow. */
const CRAMPED = "(max-width: 640px)";

export function Sidebar(): JSX.Element {
  const isPhone = usePhone((state) => state.isPhone);
  const isHidden = useHidden() && !isPhone;
  const waiting = useThreads((state) => state.threads.filter((thread) => thread.activity === "waiting").length);
  const button = (id: string, icon: typeof Plus, label: string): JSX.Element => (
    <IconButton icon={icon} label={label} shortcut={shortcutOf(id)} onClick={() => runAction(id)} />
  );
  return (
    <nav className={isHidden ? "sidebar rail" : "sidebar"} aria-label="Projects and threads">
      {isHidden ? (
        <>
          {button("sidebar.toggle", PanelLeft, "Show the sidebar")}
          {button("thread.new", Plus, "New thread")}
          {button("search.open", Search, "Search all threads")}
          <span className="spacer" />
        </>
      ) : (
        <>
          <div className="bar">
            <Logo size={20} />
            <strong>Tiller</strong>
            {HOST && (
              <span className="host clipped muted small" title={HOST}>
                on {HOST}
              </span>
            )}
            <span className="spacer" />
            {button("project.open", FolderPlus, "Open a project")}
            {!isPhone && button("sidebar.toggle", PanelLeft, "Hide the sidebar")}
          </div>
          <button type="button" className="sidebar-search" onClick={() => runAction("search.open")}>
            <Search /> Search <Shortcut shortcut={shortcutOf("search.open")} />
          </button>
        </>
      )}
      <ThreadList isHidden={isHidden} />
      <div className="sidebar-foot">
        {button("settings.open", Settings, "Settings")}
        {button("palette.open", Command, "Command palette")}
        <span className="spacer" />
        {waiting > 0 && (
          <button
            type="button"
            className="quiet waiting"
            aria-label={`${waiting} waiting for you`}
            title={`Go to the next (${spelled(shortcutOf("go.waiting"))})`}
            onClick={showNextWaiting}
          >
            <Hand /> {!isHidden && `${waiting} waiting`}
          </button>
        )}
      </div>
    </nav>
  );
}

/** In a cramped window the sidebar starts hidden, and showing it there is not remembered. */
function useHidden(): boolean {
  const chosen = useLayout((layout) => layout.sidebarHidden);
  const [whileCramped, setWhileCramped] = useState<boolean | null>(() => matchMedia(CRAMPED).matches || null);
  usePassingState(whileCramped === false);
  useEffect(() => {
    const width = matchMedia(CRAMPED);
    const listening = new AbortController();
    width.addEventListener("change", () => setWhileCramped(width.matches || null), { signal: listening.signal });
    return () => listening.abort();
  }, []);
  useMenuAction("sidebar.toggle", () =>
    whileCramped === null ? useLayout.setState({ sidebarHidden: !chosen }) : setWhileCramped(!whileCramped),
  );
  return whileCramped ?? chosen;
}
