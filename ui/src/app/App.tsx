import "./app.css";
import { X } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { Question } from "../controls/Question";
import { Palette } from "../palette/Palette";
import { Shortcuts } from "../palette/Shortcuts";
import { Search } from "../search/Search";
import { Settings } from "../settings";
import { Sidebar } from "../sidebar/Sidebar";
import { ThreadContext } from "../thread/context";
import { ThreadActions } from "../thread/ThreadMenu";
import { ThreadPane } from "../thread/ThreadPane";
import { BringBack } from "../worktree/BringBack";
import { AppActions } from "./AppActions";
import { useAnnouncement } from "./attention";
import { Boundary, Failure } from "./Failure";
import { useStart } from "./start";
import { useApp } from "./store";
import { dismiss, useToasts } from "./toasts";
import { Welcome } from "./Welcome";

const SLOW_START_MS = 1000;

export function App(): JSX.Element {
  const { started, failure } = useStart();
  const open = useApp((app) => app.open);
  const hasProjects = useApp((app) => app.projects.length > 0);
  if (!started) return <Loading />;
  if (failure) return <Failure title="Tiller cannot start" message={failure} />;
  return (
    <>
      <AppActions />
      {hasProjects && <Sidebar />}
      {open ? (
        <ThreadContext value={open}>
          <ThreadActions />
          <Boundary key={open.id}>
            <ThreadPane />
          </Boundary>
        </ThreadContext>
      ) : (
        <Welcome />
      )}
      <Palette />
      <Search />
      <Shortcuts />
      <BringBack />
      <Settings />
      <Question />
      <Messages />
    </>
  );
}

/** A start is usually too quick to need a word. */
function Loading(): JSX.Element {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), SLOW_START_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <p className="empty muted" role="status">
      {isSlow && "Opening your last thread…"}
    </p>
  );
}

function Messages(): JSX.Element {
  const toasts = useToasts((state) => state.toasts);
  const announcement = useAnnouncement((state) => state.text);
  return (
    <>
      <div className="toasts" role="alert">
        {toasts.map(({ level, message }) => (
          <div key={message} className="toast floating" data-level={level} data-testid="toast">
            <p>{visible(message)}</p>
            <IconButton icon={X} label="Dismiss" onClick={() => dismiss(message)} />
          </div>
        ))}
      </div>
      <p className="unseen" role="status" data-testid="announcement">
        {announcement}
      </p>
    </>
  );
}
