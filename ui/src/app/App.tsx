import { X } from "lucide-react";
import type { JSX } from "react";
import { IconButton } from "../controls/IconButton";
import { useShortcut } from "../controls/keys";
import { Question } from "../controls/Question";
import { Sidebar } from "../sidebar/Sidebar";
import { ThreadContext } from "../thread/context";
import { ThreadPane } from "../thread/ThreadPane";
import { newThread, openProject, useApp } from "./store";
import { dismiss, useToasts } from "./toasts";
import { Welcome } from "./Welcome";

export function App(): JSX.Element | null {
  const started = useApp((app) => app.started);
  const open = useApp((app) => app.open);
  const hasProjects = useApp((app) => app.projects.length > 0);
  useShortcut("Mod+O", openProject);
  useShortcut("Mod+N", () => (open ? newThread(open.view.getState().state.summary.cwd) : openProject()));
  if (!started) return null;
  return (
    <>
      {hasProjects && <Sidebar />}
      {open ? (
        <ThreadContext value={open}>
          <ThreadPane key={open.id} />
        </ThreadContext>
      ) : (
        <Welcome />
      )}
      <Question />
      <Toasts />
    </>
  );
}

function Toasts(): JSX.Element {
  const messages = useToasts((toasts) => toasts.messages);
  return (
    <div className="toasts" role="alert">
      {messages.map((message) => (
        <div key={message} className="toast floating" data-testid="toast">
          <p>{message}</p>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(message)} />
        </div>
      ))}
    </div>
  );
}
