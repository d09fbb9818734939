import { FolderOpen, Play } from "lucide-react";
import type { JSX } from "react";
import { Banner } from "../controls/Banner";
import { Logo } from "./Logo";
import { openProject, tryDemo, useApp } from "./store";

export function Welcome(): JSX.Element {
  const list = useApp((app) => app.agents);
  const found = list?.agents.filter((agent) => agent.available && agent.source !== "demo") ?? [];
  return (
    <main className="empty">
      <Logo size={64} />
      <h1>Welcome to Tiller</h1>
      <p>Work with coding agents. See every change as a diff, and pick any thread up where you left it.</p>
      <div className="row">
        <button type="button" className="button primary large" onClick={openProject}>
          <FolderOpen /> Open a project
        </button>
        <button type="button" className="button large" data-testid="try-demo" onClick={tryDemo}>
          <Play /> Try the demo
        </button>
      </div>
      <p className="small">
        {!list && "Looking for agents on this machine…"}
        {list && found.length === 0 && "No agent is installed yet. The demo is scripted, and needs no account."}
        {found.length > 0 && `Ready to use: ${found.map((agent) => agent.title).join(", ")}.`}
      </p>
      {list?.problems.map((problem) => (
        <Banner key={problem} level="warning" text={problem} />
      ))}
    </main>
  );
}
