import { FolderOpen, Play, Plus, Settings } from "lucide-react";
import type { JSX } from "react";
import { Banner } from "../controls/Banner";
import { Logo } from "../controls/Logo";
import { openSettings } from "../settings";
import { useAgents } from "../workspace/agents";
import { newThread, openProject, tryDemo } from "../workspace/commands";
import { useProjects } from "../workspace/projects";

export function Welcome(): JSX.Element {
  const list = useAgents((state) => state.list);
  const project = useProjects((state) => state.projects[0]);
  const found = list?.agents.filter((agent) => agent.available && agent.source !== "demo") ?? [];
  return (
    <main className="empty">
      <Logo size={64} />
      <h1>Welcome to Tiller</h1>
      <p>Work with coding agents. See every change as a diff, and pick any thread up where you left it.</p>
      <div className="row wrap">
        {project && (
          <button type="button" className="button primary large" onClick={() => newThread(project.path)}>
            <Plus /> New thread in {project.name}
          </button>
        )}
        <button type="button" className={project ? "button large" : "button primary large"} onClick={openProject}>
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
      <button type="button" className="quiet" onClick={() => openSettings()}>
        <Settings /> Set up agents and models
      </button>
      {list?.problems.map((problem) => (
        <Banner key={problem} level="warning" text={problem} />
      ))}
    </main>
  );
}
